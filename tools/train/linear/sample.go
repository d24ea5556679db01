package linear

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/ulikunitz/xz"

	"effort/internal/classify"
	"effort/internal/classify/embedded/feature"
	"effort/internal/router/level"
)

// Sample is a labelled turn.
type Sample struct {
	classify.Input
	Label level.Level `json:"label"`
	// Owner is whose repository the turn came from. It is empty for a written example.
	Owner string `json:"owner"`
	// ReasoningTokens and OutputTokens are what the turn went on to use.
	ReasoningTokens float64 `json:"reasoning_tokens"`
	OutputTokens    float64 `json:"output_tokens"`

	turn     *feature.Turn
	features []feature.Feature
}

func (s *Sample) prepare() error {
	if s.Label < level.Low || s.Label > level.XHigh {
		return fmt.Errorf("label %q: use low, medium, high or xhigh", s.Label)
	}
	s.turn = feature.Read(s.Input)
	s.features = s.turn.Features()
	return nil
}

func (s *Sample) class() int { return int(s.Label - level.Low) }

// ReadTurns reads labelled turns from xz-compressed JSON Lines.
func ReadTurns(path string) ([]*Sample, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	plain, err := xz.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("decompress %s: %w", path, err)
	}
	var turns []*Sample
	for lines := json.NewDecoder(plain); lines.More(); {
		turn := new(Sample)
		if err = lines.Decode(turn); err == nil {
			err = turn.prepare()
		}
		if err != nil {
			return nil, fmt.Errorf("%s, turn %d: %w", path, len(turns)+1, err)
		}
		turns = append(turns, turn)
	}
	return turns, nil
}

//go:embed examples/*.labels
var exampleFiles embed.FS

// Examples returns the model-written, model-labelled examples. examples/README.md gives their format.
func Examples() ([]*Sample, error) {
	names, err := fs.Glob(exampleFiles, "examples/*.labels")
	if err != nil {
		return nil, err
	}
	var examples []*Sample
	for _, name := range names {
		text, err := exampleFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		parsed, err := parseExamples(string(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		examples = append(examples, parsed...)
	}
	return examples, nil
}

func parseExamples(text string) ([]*Sample, error) {
	var examples []*Sample
	var label level.Level
	for _, line := range contentLines(text) {
		if name, ok := strings.CutPrefix(line, "= "); ok {
			label = level.FromWire(name)
			continue
		}
		var parts [3]string
		copy(parts[:], strings.SplitN(line, " << ", len(parts)))
		example := &Sample{Label: label, Input: classify.Input{Prompt: parts[0], PreviousAnswer: parts[1], PreviousPrompt: parts[2]}}
		if err := example.prepare(); err != nil {
			return nil, fmt.Errorf("%q: %w", line, err)
		}
		examples = append(examples, example)
	}
	return examples, nil
}

// contentLines drops blank lines and comments.
func contentLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}
