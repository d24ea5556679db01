package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

func proxiedClaude(t *testing.T) (*harness.World, harness.Claude) {
	t.Helper()
	t.Parallel()
	w := harness.New(t)
	return w, w.Claude().Routed("--via", "proxy", "--mode", "enforce")
}

func TestProxiedClaudeChangesInBandAcrossResumes(t *testing.T) {
	w, claude := proxiedClaude(t)
	w.WriteFile(filepath.Join(claude.ConfigDir, "settings.json"), `{"disableAllHooks":true}`)
	w.Provider.On(claudeChore, standin.Shell("echo one"), standin.Delegate("look around"))
	w.Provider.On(claudeHard, standin.Shell("exit 3"))
	claude.Ask(claudeChore)
	claude.Resume(claudeHard)
	claude.Resume("push it", "--fork-session")
	claude.Resume("/compact")
	claude.Resume(claudeChore + " too")

	w.AssertClean()
	assertClaudeLog(t, w, "turn kind sent delivery cache",
		"1 prompt low in-band cold", "1 continuation low none hit", "1 continuation low none hit",
		"2 prompt high in-band hit", "2 continuation high none hit", "3 prompt low in-band hit",
		"4 prompt low in-band cold", "4 continuation low none hit", "4 continuation low none hit")
}

func TestProxiedClaudeHoldsATopLevelModel(t *testing.T) {
	w, claude := proxiedClaude(t)
	const model = "--model=claude-sonnet-4-6"
	// The settings outrank the environment, in which the launcher names the proxy.
	w.Unsetenv("ANTHROPIC_BASE_URL")
	w.WriteFile(filepath.Join(claude.ConfigDir, "settings.json"), fmt.Sprintf(
		`{"env":{"ANTHROPIC_BASE_URL":%q},"modelSettings":{"claude-sonnet-4-6":{"effortLevel":"medium"}}}`, w.Provider.URL))
	w.Provider.On(claudeHard, standin.Shell("echo $GREETING"))
	claude.Ask(claudeHard, model, "--settings", `{"env":{"GREETING":"hello"}}`)
	claude.Resume(claudeChore, model)
	claude.Resume("/compact", model)

	w.AssertLevels("high", "high", "high")
	w.AssertClean()
	assertClaudeLog(t, w, "kind delivery cache", "prompt cold cold", "continuation none hit", "prompt held hit")
	if output := w.Provider.Requests().Of(standin.Main)[1].ToolOutput; !strings.Contains(output, "hello") {
		t.Errorf("the user's own --settings were lost: the command printed %q", output)
	}
}

func TestProxiedClaudeKeepsALoginAndALevelSetByHand(t *testing.T) {
	w, claude := proxiedClaude(t)
	const token = "sk-ant-oat01-dummy"
	w.Unsetenv("ANTHROPIC_API_KEY")
	w.Setenv("CLAUDE_CODE_OAUTH_TOKEN", token)
	claude.Ask(claudeChore, "--effort", "xhigh")
	claude.Resume(claudeChore + " too")

	w.AssertLevels("xhigh", "low")
	w.AssertClean()
	header := w.Provider.Requests().Of(standin.Main)[1].Header
	if header.Get("Authorization") != "Bearer "+token || !strings.Contains(header.Get("Anthropic-Beta"), "oauth") {
		t.Errorf("the login did not arrive whole: betas %q", header.Get("Anthropic-Beta"))
	}
}

func TestProxiedClaudeInShadowChangesNoByte(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Provider.On(claudeChore, standin.Shell("echo one"))
	ids := regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|cch=\w+|"signature":"[^"]*"|toolu_\w+`)
	wire := func(claude harness.Claude) (bodies []string) {
		before := len(w.Provider.Requests())
		claude.Ask(claudeChore)
		for _, request := range w.Provider.Requests()[before:].Of(standin.Main) {
			bodies = append(bodies, request.Header.Get("Anthropic-Beta")+ids.ReplaceAllString(string(request.Raw), "ID"))
		}
		return bodies
	}
	bare, routed := wire(w.Claude()), wire(w.Claude().Routed("--via", "proxy"))
	if len(bare) != 2 || !slices.Equal(bare, routed) {
		t.Errorf("the %d routed requests differ from the bare client's %d", len(routed), len(bare))
	}
	if log := w.Log(); len(log) != 2 || log[1].Wanted != "low" || log[1].Sent != "medium" {
		t.Errorf("the log has %v, want low wanted and medium sent twice", log)
	}
}

func TestProxiedClaudeTellsSkillsAndPlansFromTypedText(t *testing.T) {
	w, claude := proxiedClaude(t)
	w.WriteFile(filepath.Join(claude.ConfigDir, "skills", "tidy", "SKILL.md"), "---\nname: tidy\ndescription: Tidy up\n---\nThink hard.\n")
	w.Provider.On(claudeChore, standin.Tool("ExitPlanMode", map[string]any{}))
	terminal := claude.Terminal()
	terminal.Submit("/tidy the imports")
	terminal.WaitFor("Done.")
	terminal.Submit("/plan")
	terminal.WaitFor("plan mode on")
	terminal.Submit(claudeChore)
	terminal.WaitFor("1. Yes")
	w.Eventually("the approval", func() bool {
		time.Sleep(time.Second) // the dialog ignores keys until there has been a pause
		terminal.Press("Enter")
		return len(mainLog(w)) == 3
	})
	w.AssertClean()
	assertClaudeLog(t, w, "turn kind prompt", "1 prompt /tidy the imports", "2 prompt "+claudeChore, "3 prompt")
	if reason := mainLog(w)[1].JSON; !strings.Contains(reason, "plan mode") {
		t.Errorf("plan mode went unseen: %s", reason)
	}
}

func TestProxiedClaudeRaisesForAMessageTypedMidTurn(t *testing.T) {
	w, claude := proxiedClaude(t)
	typed, reply := make(chan struct{}), standin.Shell("echo one")
	reply.Hold = typed
	w.Provider.On(claudeChore, reply)
	terminal := claude.Terminal()
	terminal.Submit(claudeChore)
	w.Eventually("the first request", func() bool { return len(w.Provider.Requests().Of(standin.Main)) == 1 })
	terminal.Submit(claudeHard)
	terminal.WaitFor("queued")
	close(typed)
	w.Eventually("the second step", func() bool { return len(mainLog(w)) == 2 })
	w.AssertClean()
	assertClaudeLog(t, w, "turn kind sent delivery", "1 prompt low in-band", "1 continuation high in-band")
}
