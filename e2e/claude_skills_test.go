package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
	"effort/internal/testkit/standin/judge"
)

const (
	skillPrompt      = "merge these PDF files and rotate the pages"
	skillDescription = "PDF files: merge, split and rotate their pages."
	skillHint        = "The skill `pdf` may suit"
)

func claudeWithSkills(t *testing.T) (*harness.World, harness.Claude) {
	t.Helper()
	t.Parallel()
	w := harness.New(t)
	claude := w.Claude()
	w.Setenv("EFFORT_SKILLS_HOLD_BACK", "0")
	w.WriteFile(filepath.Join(w.Project, ".claude/skills/pdf/SKILL.md"), "---\ndescription: "+skillDescription+"\n---\nUse qpdf.\n")
	return w, claude
}

func skillLog(w *harness.World) (lines []string) {
	for line := range strings.Lines(w.Effort("skills", "log", "--json").OK().Stdout) {
		lines = append(lines, strings.TrimSpace(gjson.Get(line, "arm").Str+" "+gjson.Get(line, "reason").Str))
	}
	return lines
}

func TestClaudeGetsAHintOnlyOnATypedTurnAndItsSkillCallIsCounted(t *testing.T) {
	w, claude := claudeWithSkills(t)
	// Both reports would get a hint if the user had typed them.
	const report = "deploy the release to production, and roll back on failure"
	w.WriteFile(filepath.Join(claude.ConfigDir, "skills/deploy/SKILL.md"), "---\ndescription: "+report+"\n---\n")
	w.Provider.On(skillPrompt, standin.Tool("Skill", map[string]any{"skill": "pdf"}), standin.Delegate("wait for me"),
		standin.Tool("Agent", map[string]any{"description": "work", "prompt": "go on alone", "run_in_background": true}))
	w.Provider.On("wait for me", standin.Say(report))
	w.Provider.On("go on alone", standin.Say(report))
	claude.Routed("--skills", "inject").Ask(skillPrompt)
	claude.Routed("--skills", "shadow").Resume(report)

	for _, r := range w.Provider.Requests().Of(standin.Main, standin.Subagent) {
		hints, want := strings.Count(string(r.Body), "may suit this request"), 0
		if r.Kind == standin.Main {
			want = 1
		}
		if hints != want || strings.Count(string(r.Body), skillHint) != want {
			t.Errorf("%v has %d hints", r, hints)
		}
	}
	if got, want := skillLog(w), []string{"hinted it fits the prompt", "nobody typed it", "shadow it fits the prompt"}; !slices.Equal(got, want) {
		t.Errorf("the log is %q, want %q", got, want)
	}
	summary := w.Effort("skills", "report", "--json").OK().Stdout
	if got := gjson.Get(summary, "[arms.hinted.followed,calls,never_used.#.name]").Raw; got != `[1,1,["deploy"]]` {
		t.Errorf("the report is %s", summary)
	}
	w.AssertClean()
}

func TestClaudeKeepsAShortListingAcrossResumes(t *testing.T) {
	w, claude := claudeWithSkills(t)
	short := claude.Routed("--skills", "inject", "--skills-listing", "names")
	short.Ask(claudeChore)
	short.Resume(skillPrompt)
	claude.Routed().Resume("push it", "--fork-session")

	for i, r := range w.Provider.Requests().Of(standin.Main) {
		body := string(r.Body)
		if !strings.Contains(body, `\n- pdf\n`) || strings.Count(body, skillDescription) != min(i, 1) || !strings.Contains(body, `\n- init: `) {
			t.Errorf("%v should list pdf by name, and describe it only in a hint", r)
		}
	}
	if saved := gjson.Get(w.Effort("skills", "report", "--json").OK().Stdout, "short_listing"); saved.Get("tokens").Int() != 3*12 {
		t.Errorf("the report has %s", saved)
	}
	w.AssertClean()
}

func TestClaudeGoesAheadWithNoHintWhenTheServiceHangs(t *testing.T) {
	w, claude := claudeWithSkills(t)
	service := judge.New(t, judge.Ollama)
	service.Script(func(r judge.Request) judge.Reply {
		if r.Asks("skill_acts") {
			return judge.Hang()
		}
		return judge.Level("low")
	})
	claude.Routed("--skills", "inject", "--classifier", "systemone", "--systemone-url", service.URL).Ask(skillPrompt)

	log, requests := skillLog(w), w.Provider.Requests().Of(standin.Main)
	if len(log) != 1 || !strings.Contains(log[0], "(timeout)") || len(requests) != 1 || strings.Contains(string(requests[0].Body), skillHint) {
		t.Errorf("the log is %q, after %v", log, requests)
	}
}
