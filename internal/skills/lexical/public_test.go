package lexical

import (
	"encoding/json"
	"os"
	"testing"

	"effort/internal/classify"
	"effort/internal/skills/roster"
	"effort/internal/testkit/publicdata"
)

// publicSamples returns the English prompts of lazy-skill-router's rosters. A skill is its name and description alone.
func publicSamples(t *testing.T) (samples []sample) {
	t.Helper()
	var file struct {
		Catalogs []struct {
			ID     string
			Skills []roster.Skill
			Cases  []struct {
				Prompt, Language string
				ExpectedSkills   []string
			}
		}
	}
	text, err := os.ReadFile(publicdata.Path(t, "skills/rosters.json"))
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, catalog := range file.Catalogs {
		s := sample{name: catalog.ID, skills: catalog.Skills}
		for _, c := range catalog.Cases {
			if c.Language == "en" {
				s.cases = append(s.cases, labelled{c.Prompt, c.ExpectedSkills})
			}
		}
		samples = append(samples, s)
	}
	return samples
}

func TestPublicRosters(t *testing.T) {
	got := measure(publicSamples(t)...)
	if t.Log(got); got.answerable == 0 || !got.meetsTargets() {
		t.Error("want 90% right and 60% found")
	}
}

func TestItRarelySpeaksOnRealTurnsWithUnrelatedRosters(t *testing.T) {
	turns := publicdata.Rows[classify.Input](t, "turns.jsonl.xz")
	for _, s := range publicSamples(t) {
		index, spoke := NewIndex(s.skills), 0
		for _, turn := range turns {
			if len([]rune(turn.Prompt)) <= 4000 && suggestion(index, turn.Prompt) != "" {
				spoke++
			}
		}
		if t.Logf("%s: %d of %d turns", s.name, spoke, len(turns)); spoke*100 >= len(turns)*3 {
			t.Error("want under 3%")
		}
	}
}
