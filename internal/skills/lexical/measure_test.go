package lexical

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"effort/internal/skills/roster"
)

// sample is a roster with its labelled prompts.
type sample struct {
	name   string
	skills []roster.Skill
	cases  []labelled
}

type labelled struct {
	prompt string
	// right is empty when no skill is.
	right []string
}

func readSamples(t testing.TB, folder string) (samples []sample) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("testdata", folder, "*.txt"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		s := sample{name: strings.TrimSuffix(filepath.Base(path), ".txt")}
		for line := range strings.Lines(string(text)) {
			if names, prompt, found := strings.Cut(strings.TrimSpace(line), " | "); found {
				s.cases = append(s.cases, labelled{prompt, slices.DeleteFunc(strings.Split(names, ","), func(n string) bool { return n == "-" })})
			} else if name, description, found := strings.Cut(strings.TrimSpace(line), ": "); found {
				s.skills = append(s.skills, roster.Skill{Name: name, Description: description})
			}
		}
		samples = append(samples, s)
	}
	if len(samples) == 0 {
		t.Fatalf("no samples in %s", folder)
	}
	return samples
}

func suggestion(index *Index, prompt string) string {
	if matches := index.Rank(prompt); Gate(prompt) > 0 && len(matches) > 0 && matches[0].Fit >= Bar {
		return matches[0].Name
	}
	return ""
}

type score struct{ prompts, answerable, suggested, right int }

func measure(samples ...sample) (s score) {
	for _, each := range samples {
		index := NewIndex(each.skills)
		for _, c := range each.cases {
			got := suggestion(index, c.prompt)
			s.prompts++
			s.answerable += min(1, len(c.right))
			s.suggested += min(1, len(got))
			if slices.Contains(c.right, got) {
				s.right++
			}
		}
	}
	return s
}

func (s score) String() string {
	return fmt.Sprintf("%d prompts; %d of %d suggestions right; %d of %d with a right skill got it", s.prompts, s.right, s.suggested, s.right, s.answerable)
}

func (s score) meetsTargets() bool {
	return s.right*100 >= s.suggested*90 && s.right*100 >= s.answerable*60
}

func TestTheDevelopmentRostersMeetTheTargets(t *testing.T) {
	got := measure(readSamples(t, "development")...)
	if t.Log(got); !got.meetsTargets() {
		t.Error("want 90% right and 60% found")
	}
}

// The figures in docs/figures.md are the logs of this test and of those in public_test.go.
func TestHeldOutRosters(t *testing.T) {
	samples := readSamples(t, "held-out")
	for _, s := range samples {
		t.Logf("%s: %v", s.name, measure(s))
	}
	got := measure(samples...)
	if t.Log(got); !got.meetsTargets() {
		t.Error("want 90% right and 60% found")
	}
}
