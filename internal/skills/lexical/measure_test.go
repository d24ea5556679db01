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

// pooled makes one large roster. A prompt with no right skill in its own roster may have one here, so those are dropped.
func pooled(samples []sample) (all sample) {
	for _, s := range samples {
		all.skills = append(all.skills, s.skills...)
		all.cases = append(all.cases, slices.DeleteFunc(slices.Clone(s.cases), func(c labelled) bool { return len(c.right) == 0 })...)
	}
	return all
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
	samples := readSamples(t, "development")
	for name, got := range map[string]score{"apart": measure(samples...), "pooled": measure(pooled(samples))} {
		if t.Logf("%s: %v", name, got); !got.meetsTargets() {
			t.Errorf("%s: want 90%% right and 60%% found", name)
		}
	}
}

// The figures in docs/skills.md are the logs of this test and of those in public_test.go.
func TestHeldOutRosters(t *testing.T) {
	for _, folder := range []string{"validation", "held-out"} {
		got := measure(readSamples(t, folder)...)
		if t.Logf("%s: %v", folder, got); !got.meetsTargets() {
			t.Errorf("%s: want 90%% right and 60%% found", folder)
		}
	}
}
