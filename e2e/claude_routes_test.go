package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

func routeCall(input map[string]any) standin.Reply { return standin.Tool("mcp__effort__route", input) }

func loadSkill(name string) standin.Reply {
	return standin.Tool("Skill", map[string]any{"skill": name})
}

func addSkill(w *harness.World, name string) {
	w.WriteFile(filepath.Join(".claude", "skills", name, "SKILL.md"), "---\ndescription: Steps for "+name+"\n---\nFollow the steps.\n")
}

func assertHolds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func mainRequest(w *harness.World, index int) *standin.Request {
	return w.Provider.Requests().Of(standin.Main)[index]
}

const routeTables = `
route_tool = true
skill_bridge = true
[routes.skills]
ship = "apply"
`

func TestClaudeUltrathinkOutlastsRoutesAndEndsWithItsTurn(t *testing.T) {
	w, claude := enforcedClaude(t)
	configure(w, routeTables)
	addSkill(w, "ship")
	w.Provider.On("ultrathink", routeCall(map[string]any{"effort": "low"}), loadSkill("ship"), standin.Shell("echo one"))

	assertHolds(t, claude.Ask("/route LOW").Stdout, "Route set: low")
	claude.Resume("ultrathink and tidy up")
	claude.Resume(claudeHard)

	w.AssertLevels("xhigh", "xhigh", "xhigh", "xhigh", "low")
	w.AssertClean()
	assertHolds(t, mainRequest(w, 1).ToolOutput, "runs at xhigh", "minimum of xhigh", "ultrathink", "/route clear")
	if strings.Contains(string(mainRequest(w, 0).Body), "Route set") {
		t.Error("the command's reply reached the model")
	}
}

func TestClaudeTakesRoutesFromSkillsAndTheBridge(t *testing.T) {
	w, claude := enforcedClaude(t)
	configure(w, routeTables)
	addSkill(w, "ship")
	addSkill(w, "unlisted")
	w.Provider.On(claudeHard, loadSkill("ship"), loadSkill("unlisted"), loadSkill("effort-max"), routeCall(map[string]any{"phase": "plann"}))
	claude.Ask(claudeHard)
	claude.Resume("/ship the fix for the deadlock")

	w.AssertClean()
	assertClaudeLog(t, w, "source wanted sent", "auto high high", "route low low", "auto high high", "route max high", "route max high", "route low low")
	assertHolds(t, string(mainRequest(w, 0).Body), "- effort-max:")
	assertHolds(t, mainRequest(w, 3).ToolOutput, "stays at high", "takes effect with the next new input")
	assertHolds(t, mainRequest(w, 4).ToolOutput, "Nothing was changed", "did you mean", "mechanical")
}

func TestClaudeRoutesATopLevelModelMidTurn(t *testing.T) {
	w, _ := enforcedClaude(t)
	configure(w, routeTables)
	w.Provider.On(claudeChore, routeCall(map[string]any{"phase": "Verify"}), routeCall(map[string]any{"clear": true}),
		standin.Shell("echo '/route max'; echo /effort-max ultrathink"))
	w.Claude().Routed("--mode", "enforce", "--shift-budget", "inf").Ask(claudeChore, claudeTopLevel)
	w.AssertLevels("low", "xhigh", "low", "low")
}

func TestClaudeFloorCommandsLiftRoutesAndLowerAnUnroutedTurn(t *testing.T) {
	w, claude := enforcedClaude(t)
	configure(w, "[routes.prompts]\n'tidy' = \"mechanical\"\n'\\bstuck\\b' = \"escalate\"\n")
	claude.Ask("/effort-medium tidy up")
	claude.Resume("/effort-medium I am STUCK")
	claude.Resume("/effort-low " + claudeHard)

	w.AssertLevels("medium", "max", "low")
	w.AssertClean()
	if got := mainRequest(w, 0).Prompt; got != "tidy up" {
		t.Errorf("the model was asked %q", got)
	}
}

func TestClaudeTakesCommandsMidTurn(t *testing.T) {
	w, _ := enforcedClaude(t)
	w.Setenv("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1")
	first, second := make(chan struct{}), make(chan struct{})
	w.Provider.On(claudeChore, standin.Reply{Calls: standin.Delegate("look around").Calls, Hold: first})
	w.Provider.On("tag it", standin.Reply{Calls: standin.Shell("echo one").Calls, Hold: second})
	// In shadow mode the mod does not wait for a step that has no new input, unless a command came before it.
	terminal := w.Claude().Routed().Terminal(claudeTopLevel)
	terminal.WaitFor("shadow mode")

	terminal.Submit(claudeChore)
	terminal.WaitFor("… at high effort")
	terminal.Submit("/effort-max push it")
	terminal.WaitFor("This turn's next request runs at max")
	terminal.WaitFor("wanted (/effort-max)")
	close(first)
	waitForClosingLines(terminal, "at max effort (/effort-max)", "at max effort (/effort-max)")

	terminal.Submit("/effort-xhigh tag it")
	terminal.WaitFor("… at xhigh effort")
	terminal.Submit("/route clear")
	terminal.WaitFor("Cleared every level that you asked for")
	close(second)
	terminal.WaitFor("effort: last turn at high · shadow mode")
	terminal.Submit("/exit")
	terminal.Wait()

	w.AssertLevels("high", "max", "max", "xhigh", "high")
	assertSubagentLevels(t, w, "high")
}

func TestClaudeMovesToAnotherModelOnlyWithModelSwitch(t *testing.T) {
	w, claude := enforcedClaude(t)
	w.Provider.On("push it", standin.Shell("echo one"))
	claude.Ask(claudeChore)
	assertHolds(t, w.Effort("route", "high", "model=claude-haiku-4-5").OK().Stdout, "runs at high", "needs model_switch = true")
	configure(w, "model_switch = true\n")
	claude.Resume("push it")
	w.Effort("route", "Sonnet", "xhigh").OK()
	// A resumed client takes the last reply's model for its own.
	claude.Resume("tag it", "--model", "opus")

	var got []string
	for _, request := range w.Provider.Requests().Of(standin.Main) {
		got = append(got, strings.TrimSpace(request.Model+" "+request.TopLevel))
	}
	if want := "claude-opus-5-6 low, claude-haiku-4-5, claude-haiku-4-5, claude-sonnet-5-6 xhigh"; strings.Join(got, ", ") != want {
		t.Errorf("the requests went to %q, want %s", got, want)
	}
	w.AssertClean()
}

func TestClaudeForecastsFollowTheClientsOwnLevel(t *testing.T) {
	w, claude := enforcedClaude(t)
	configure(w, "[routes.prompts]\nstuck = \"escalate\"\n")
	working := make(chan struct{})
	w.Provider.On("push it", standin.Reply{Text: "Pushed.", Hold: working})
	terminal := claude.Terminal()

	// The client lifts its own level for "ultrathink". That is no level set by hand, so the route acts.
	terminal.Submit("ultrathink, I am stuck")
	waitForClosingLines(terminal, "at max effort (escalate)")
	terminal.Submit(claudeChore)
	waitForClosingLines(terminal, "at low effort")
	terminal.Submit("ultrathink about it")
	waitForClosingLines(terminal, "at xhigh effort (you asked to think hard)")
	if screen := terminal.WaitFor("effort: last turn at xhigh"); strings.Contains(screen, "⚠ effort") {
		t.Errorf("the status line looks like a warning:\n%s", screen)
	}

	terminal.Submit("/effort high")
	terminal.WaitFor("next turn at high (set by hand)")
	assertHolds(t, w.Effort("route").OK().Stdout, "Your next prompt runs at high (you set it by hand)")
	terminal.Submit("push it")
	terminal.WaitFor("… at high effort")
	terminal.Submit("/effort medium")
	terminal.WaitFor("Set effort level to medium")
	close(working)
	terminal.WaitFor("effort: last turn at high")
	terminal.Submit("/exit")
	terminal.Wait()
	w.AssertLevels("max", "low", "xhigh", "high")
}
