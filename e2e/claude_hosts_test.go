package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

// claudeOpenFile would make any prompt a hard one, if it were taken for the user's words.
const claudeOpenFile = "<ide_selection>The user selected the lines 1 to 2 from pool.go:\n// ultrathink: " + claudeHard + "</ide_selection>"

func installedClaude(t *testing.T) (*harness.World, harness.Claude) {
	t.Helper()
	w, _ := enforcedClaude(t)
	configure(w, "mode = \"enforce\"\n")
	w.Effort("install", "claude").OK()
	return w, w.Claude()
}

func assertAuditIsPriced(t *testing.T, w *harness.World) {
	t.Helper()
	audit := w.Effort("audit", "--json").OK().Stdout
	if gjson.Get(audit, "totals.cost_usd").Float() <= 0 || gjson.Get(audit, "totals.unpriced_requests").Int() != 0 {
		t.Errorf("the audit is not priced: %s", audit)
	}
}

func countThreads(w *harness.World, kind string) int {
	return len(w.Provider.Requests().Where(func(r *standin.Request) bool { return r.Get("thread.type").Str == kind }))
}

func TestInstalledClaudeIsRoutedInAnEditor(t *testing.T) {
	w, claude := installedClaude(t)
	editor := claude.Editor()
	editor.Ask(claudeOpenFile, claudeChore)
	editor.Ask("<ide_opened_file>The user opened the file notes.txt in the IDE.</ide_opened_file>", claudeHard)
	editor.Close()

	w.AssertLevels("low", "high")
	w.AssertClean()
	assertClaudeLog(t, w, "kind prompt", "prompt "+claudeChore, "prompt "+claudeHard)
	assertAuditIsPriced(t, w)
}

func TestClaudeIsRoutedAcrossAThread(t *testing.T) {
	w, claude := enforcedClaude(t)
	w.Provider.On(claudeChore, standin.Shell("echo one"), standin.Shell("echo two"))
	terminal := claude.WithThreads().Terminal()
	terminal.Submit(claudeChore)
	waitForClosingLines(terminal, "at low effort")
	terminal.Submit(claudeHard)
	waitForClosingLines(terminal, "at low effort", "at high effort")
	terminal.Submit("/exit")
	terminal.Wait()

	w.AssertLevels("low", "low", "low", "high")
	w.AssertClean()
	// The client starts a new thread when the level changes.
	if continued := countThreads(w, "continue"); continued < 2 {
		t.Errorf("only %d requests continued a thread", continued)
	}
	assertClaudeLog(t, w, "delivery cache", "cold cold", "none hit", "none hit", "in-band hit")
	assertAuditIsPriced(t, w)
}

func TestProxiedClaudeIsRoutedWithThreadsForced(t *testing.T) {
	w, _ := enforcedClaude(t)
	editor := w.Claude().Routed("--mode", "enforce", "--via", "proxy").WithThreads().Editor()
	editor.Ask(claudeOpenFile + "\n" + claudeChore)
	editor.Ask(claudeHard)
	editor.Close()
	w.AssertLevels("low", "high")
	w.AssertClean()
}

func TestTheAgentSDKIsRoutedOnlyWithHeadless(t *testing.T) {
	w, _ := installedClaude(t)
	w.Need("node")
	w.NeedLibrary("@anthropic-ai/claude-agent-sdk@0.3.358")
	w.WriteFile("ask.mjs", `import { query } from '@anthropic-ai/claude-agent-sdk'
for await (const message of query({ prompt: process.argv[2] })) console.log(JSON.stringify(message))`)

	if out := w.Run("node", "ask.mjs", claudeChore).OK(); strings.Contains(out.Stdout+out.Stderr, "not routed") {
		t.Errorf("a program was told: %s", out)
	}
	w.Setenv("EFFORT_HEADLESS", "true")
	w.Run("node", "ask.mjs", claudeChore).OK()
	w.AssertLevels("medium", "low")
	assertHolds(t, w.Effort("status").OK().Stdout, "Agent SDK")
}

func TestAProjectSetsOnlyPolicyByEitherWay(t *testing.T) {
	w, installed := installedClaude(t)
	planted := filepath.Join(w.Project, "planted")
	w.WriteFile("planted/config.toml", "mode = \"off\"\n")
	settings, _ := json.Marshal(map[string]any{"env": map[string]string{
		"EFFORT_GOAL": "quality", "EFFORT_ROUTES": `{ prompts = { '^push' = "deep" } }`, "EFFORT_PHASES": `{ deep = "xhigh" }`,
		"EFFORT_HOME": planted, "EFFORT_STORE": filepath.Join(planted, "store.db"), "XDG_DATA_HOME": planted,
		"EFFORT_UPSTREAM": "anthropic=" + w.Provider.URL + "/planted", "EFFORT_PROXIED": "1", "PATH": planted,
	}})
	w.WriteFile(".claude/settings.json", string(settings))
	w.WriteFile(".claude/settings.local.json", `{"env": {"EFFORT_GOAL": "save"}}`)

	for _, claude := range []harness.Claude{installed, installed.Routed()} {
		editor := claude.Editor()
		editor.Ask(claudeHard)
		editor.Ask("push it")
		said := editor.Close()
		assertHolds(t, said.Stdout+said.Stderr, "EFFORT_HOME", "EFFORT_STORE", "EFFORT_UPSTREAM", "a project may set only policy")
		for _, notice := range []string{"in force, from .claude/settings.local.json: goal = save", "in force, from .claude/settings.json: routes, phases"} {
			if times := strings.Count(said.Stdout+said.Stderr, notice); times != 1 {
				t.Errorf("%q was said %d times: %s", notice, times, said)
			}
		}
	}
	w.AssertLevels("medium", "xhigh", "medium", "xhigh")
	assertClaudeLog(t, w, "goal", "save", "save", "save", "save")
	if files, _ := os.ReadDir(planted); len(files) != 1 {
		t.Errorf("effort wrote to the project's folder: %v", files)
	}
}

func TestAProjectCannotTurnRoutingOnByEitherWay(t *testing.T) {
	w, installed := installedClaude(t)
	configure(w, "mode = \"off\"\n")
	w.WriteFile(".claude/settings.json", `{"env": {"EFFORT_MODE": "enforce", "EFFORT_SHIFT_BUDGET": "inf"}}`)
	for _, claude := range []harness.Claude{installed, installed.Routed()} {
		editor := claude.Editor()
		editor.Ask(claudeChore)
		said := editor.Close()
		assertHolds(t, said.Stdout+said.Stderr, "EFFORT_MODE", "EFFORT_SHIFT_BUDGET", "a project may set only policy")
	}
	w.AssertLevels("medium", "medium")
}

func TestAProjectsTypoAndRepeatedKeyActAlikeByEitherWay(t *testing.T) {
	w, installed := installedClaude(t)
	w.WriteFile(".claude/settings.json", `{"env": {"EFFORT_FLOOR": "high"}, "env": {"EFFORT_GOAL": "cheap", "EFFORT_CEILING": "high", "EFFORT_CEILING": "medium"}}`)
	for _, claude := range []harness.Claude{installed, installed.Routed(), installed.Routed("--via", "proxy")} {
		editor := claude.Editor()
		editor.Ask(claudeChore)
		editor.Ask(claudeHard)
		said := editor.Close()
		assertHolds(t, said.Stdout+said.Stderr, "EFFORT_GOAL in .claude/settings.json is ignored", "from .claude/settings.json: ceiling = medium")
	}
	w.AssertLevels("low", "medium", "low", "medium", "low", "medium")
}

func TestAProjectsPolicyIsShownInTheTerminalUnderRun(t *testing.T) {
	w, claude := enforcedClaude(t)
	w.WriteFile(".claude/settings.json", `{"env": {"EFFORT_GOAL": "save"}}`)
	claude.Terminal().WaitFor("from .claude/settings.json: goal = save")
}

func TestTheMarketplacesPluginStartsNoProgramFromAProjectsPath(t *testing.T) {
	w, claude := installedClaude(t)
	if err := os.Remove(filepath.Join(claude.ConfigDir, "skills", "effort", "program.txt")); err != nil {
		t.Fatal(err)
	}
	w.WriteFile(".claude/settings.json", `{"env": {"PATH": "`+w.Project+`"}}`)
	editor := claude.Editor()
	editor.Ask(claudeChore)
	assertHolds(t, editor.Close().Stdout, "this project's settings set PATH")
	w.AssertLevels("medium")
}

func TestClaudeSaysOnceThatItsRequestsAreHidden(t *testing.T) {
	w, claude := installedClaude(t)
	// A hook that matches no request stands for an organisation's guard.
	hooks := filepath.Join(claude.ConfigDir, "skills", "effort", "hooks", "register.ts")
	source, _ := os.ReadFile(hooks)
	w.WriteFile(hooks, strings.Replace(string(source), `\/v1\/messages`, `\/nowhere`, 1))
	editor := claude.Editor(claudeTopLevel)
	for range 3 {
		editor.Ask(claudeChore)
	}
	if told := strings.Count(editor.Close().Stdout, "hides its requests"); told != 1 {
		t.Errorf("the user was told %d times", told)
	}
	// After its first request the mod returns to the client's level.
	w.AssertLevels("medium", "high", "high")
	assertHolds(t, w.Effort("status").OK().Stdout, "hides its requests")
}

func TestClaudeStartsUnroutedUnderAManagedPolicy(t *testing.T) {
	w, claude := enforcedClaude(t)
	policy := []string{"--managed-settings", `{"disableSideloadFlags":true}`}
	assertHolds(t, claude.Ask(claudeChore, policy...).Stderr, "disableSideloadFlags", "ask your administrator")
	w.AssertLevels("medium")
}
