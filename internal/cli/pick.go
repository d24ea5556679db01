package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"effort/internal/app"
	"effort/internal/classify"
	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

// maxPickBytes bounds a prompt on standard input, and a line of a batch.
const maxPickBytes = 64 << 20

type pickCommand struct {
	input                 classify.Input
	asJSON, batch, dryRun bool
}

func newPickCommand() *cobra.Command {
	var c pickCommand
	cmd := &cobra.Command{
		Use:   "pick [flags] TEXT...",
		Short: "Show the level that the classifier gives a prompt, and why",
		Long: "Show the level that the classifier gives a prompt, and why. Without TEXT, or with -, the prompt is standard input.\n" +
			"Nothing is stored. In a conversation, your goal and the cache also have a say.",
		Example: `  effort pick "commit this"
  effort pick yes --previous-answer "Shall I redesign the lock order?"
  effort pick --batch < prompts.jsonl`,
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&c.input.PreviousPrompt, "previous-prompt", "", "the `TEXT` that you typed before this prompt")
	flags.StringVar(&c.input.PreviousAnswer, "previous-answer", "", "the `TEXT` that the agent answered to that")
	flags.BoolVar(&c.asJSON, "json", false, "print JSON")
	flags.BoolVar(&c.batch, "batch", false, "read JSON Lines of {prompt, previous_prompt, previous_answer}, and write one line for each")
	flags.BoolVar(&c.dryRun, "dry-run", false, "print the requests that a classifier service would get, one a line, and send nothing")
	return cmd
}

func (c *pickCommand) run(cmd *cobra.Command, args []string) error {
	cfg, err := loadConfig(cmd)
	if err != nil {
		return err
	}
	classifier, err := app.NewClassifier(cfg)
	if err != nil {
		return err
	}
	picker := picker{classifier, config.Threshold.Get(cfg)}
	fromStdin := len(args) == 0 || len(args) == 1 && args[0] == "-"
	if c.batch && c.dryRun {
		return usageErrorf("--dry-run takes one prompt: leave out --batch")
	}
	if c.batch {
		if !fromStdin || c.input.PreviousPrompt+c.input.PreviousAnswer != "" {
			return usageErrorf("--batch takes all of its text from standard input: run `effort pick --batch < FILE`")
		}
		return picker.batch(cmd.Context(), asText(cmd.InOrStdin()), cmd.OutOrStdout(), cmd.ErrOrStderr())
	}

	c.input.Prompt = strings.Join(args, " ")
	if fromStdin && (len(args) == 1 || !isTerminal(cmd.InOrStdin())) {
		if c.input.Prompt, err = readPrompt(cmd.InOrStdin()); err != nil {
			return err
		}
	}
	if strings.TrimSpace(c.input.Prompt) == "" {
		return usageErrorf("there is no prompt to judge: try `effort pick \"commit this\"`")
	}
	// A service is told of the repository, as it is in a conversation.
	c.input.Background.Dir, _ = os.Getwd()
	if c.dryRun {
		return printRequests(cmd.OutOrStdout(), cmd.ErrOrStderr(), classifier, c.input)
	}
	result, err := picker.pick(cmd.Context(), c.input)
	if err != nil {
		return err
	}
	if c.asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(result)
	}
	_, err = io.WriteString(cmd.OutOrStdout(), result.String())
	return err
}

func readPrompt(stdin io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(asText(stdin), maxPickBytes+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("read the prompt: %w: give it as an argument instead", err)
	case len(text) > maxPickBytes:
		return "", usageErrorf("the prompt is over %d MiB: shorten it", maxPickBytes>>20)
	}
	return string(text), nil
}

// asText reads UTF-8, or what a byte-order mark announces.
func asText(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// isTerminal reports whether a command's input or output is one.
func isTerminal(stream any) bool {
	file, is := stream.(*os.File)
	return is && term.IsTerminal(int(file.Fd()))
}

type picker struct {
	classifier classify.Classifier
	threshold  float64
}

// pickResult is the output of --json and of --batch.
type pickResult struct {
	Level         level.Level            `json:"level"`
	Probabilities classify.Probabilities `json:"probabilities"`
	Reason        string                 `json:"reason"`
	Unfamiliar    bool                   `json:"unfamiliar,omitempty"`
	NeedsContext  bool                   `json:"needs_context,omitempty"`
	// Work is how hard the work is to understand, from a classifier that rates that apart.
	Work       classify.Probabilities `json:"work,omitzero"`
	Classifier string                 `json:"classifier"`
	Version    string                 `json:"version"`
}

func (p picker) pick(ctx context.Context, in classify.Input) (pickResult, error) {
	verdict, err := p.classifier.Classify(ctx, in)
	if failure, explained := errors.AsType[*classify.Failure](err); explained {
		return pickResult{}, failure
	} else if err != nil {
		return pickResult{}, fmt.Errorf("ask the classifier: %w: try again, or use --classifier embedded", err)
	}
	result := pickResult{
		Level:         verdict.Level(p.threshold),
		Probabilities: verdict.Effort,
		Work:          verdict.Work,
		Reason:        verdict.Why,
		Classifier:    verdict.Classifier,
		Version:       verdict.Version,
	}
	// With no conversation there is no usual level, so the commonest default stands for it.
	switch {
	case strings.TrimSpace(in.Prompt) == "":
		result.Level, result.Reason = level.Medium, "there is no text to judge, so your usual level stays"
	case verdict.Unfamiliar:
		result.Level, result.Unfamiliar = level.Medium, true
		result.Reason = "the prompt is unlike any that the classifier knows, so your usual level stays"
	case verdict.Call.Doubt != nil:
		result.NeedsContext = true
		result.Reason += ". " + verdict.Call.Doubt.Advice
	case p.needsContext(in, verdict):
		result.NeedsContext = true
		result.Reason += "; context is missing, so a turn would not go below your usual level"
	}
	return result, nil
}

// needsContext asks the policy whether it would refuse to lower a turn on this verdict.
func (p picker) needsContext(in classify.Input, verdict classify.Verdict) bool {
	state := policy.Advance(policy.State{}, policy.Facts{
		Step:     step.Step{Kind: step.Prompt, Text: in.Prompt, ClientLevel: level.XHigh, SavedLevel: level.XHigh},
		Settings: policy.Settings{Mode: policy.Enforce, Threshold: p.threshold},
		Answers:  policy.Answers{Prompt: &verdict},
	})
	return state.Turn.Pick.Note == policy.NoteNeedsContext
}

func (r pickResult) String() string {
	text := fmt.Sprintf("%s: %s\n", r.Level, r.Reason)
	if r.Unfamiliar {
		return text
	}
	p := r.Probabilities
	return text + fmt.Sprintf("  low %.0f%%, medium %.0f%%, high %.0f%%, xhigh %.0f%%\n", 100*p.Low, 100*p.Medium, 100*p.High, 100*p.XHigh)
}
