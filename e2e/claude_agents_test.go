package e2e

import (
	"path/filepath"
	"slices"
	"testing"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

func configure(w *harness.World, toml string) {
	w.WriteFile(filepath.Join(w.EffortHome, "config.toml"), toml)
}

func delegate(task string, more map[string]any) standin.Reply {
	more["description"], more["prompt"], more["run_in_background"] = "work", task, false
	return standin.Tool("Agent", more)
}

func assertSubagentLevels(t *testing.T, w *harness.World, want ...string) {
	t.Helper()
	if got := w.Provider.Requests().Of(standin.Subagent).Levels(); !slices.Equal(got, want) {
		t.Errorf("the subagents ran at %v, want %v", got, want)
	}
}

func TestClaudeRoutesASeatedSubagentUnlessItsCallNamesALevel(t *testing.T) {
	w, claude := enforcedClaude(t)
	configure(w, "[seats.scout]\npin = \"high\"\nceiling = \"high\"\nagents = [\"general-purpose\"]\n")
	w.Provider.On(claudeChore,
		delegate("look around", map[string]any{"subagent_type": "general-purpose"}),
		delegate("count the files", map[string]any{"subagent_type": "general-purpose", "effort": "low"}))
	w.Provider.On("look around", standin.Shell("echo one"))
	claude.Ask(claudeChore)

	assertSubagentLevels(t, w, "high", "high", "low")
	w.AssertClean()
}

func TestClaudeGivesASubagentItsPhaseAndNeverTheFloor(t *testing.T) {
	w, claude := enforcedClaude(t)
	configure(w, "[phases.explore]\neffort = \"low\"\nmodel = \"Haiku\"\n[routes.agents]\nGeneral-Purpose = \"explore\"\n")
	w.Provider.On("ultrathink",
		delegate("look around", map[string]any{"subagent_type": "general-purpose"}),
		delegate("count the files", map[string]any{"subagent_type": "general-purpose", "model": "sonnet"}))
	claude.Ask("ultrathink about it")

	w.AssertLevels("xhigh", "xhigh", "xhigh")
	assertSubagentLevels(t, w, "low", "low")
	if agents := w.Provider.Requests().Of(standin.Subagent); agents[0].Model != "claude-haiku-5-5" || agents[1].Model != "claude-sonnet-5-6" {
		t.Errorf("the subagents were\n%s", agents)
	}
}
