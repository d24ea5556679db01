package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"effort/e2e/harness"
)

func assertNoSocketIsLeft(w *harness.World) {
	w.Eventually("effort to exit with the client", func() bool {
		left, _ := filepath.Glob(filepath.Join(w.Home, "..", "tmp", "effort-*"))
		return len(left) == 0
	})
}

func TestInstalledClaudeRoutesOnceAndLeavesNoTrace(t *testing.T) {
	w, launched := enforcedClaude(t)
	claude := w.Claude()
	const settings = "{ \"theme\" :\t\"dark\" }"
	w.WriteFile(filepath.Join(claude.ConfigDir, "settings.json"), settings)
	configure(w, "mode = \"enforce\"\n")
	w.Effort("install", "claude").OK()
	w.Effort("install", "Claude").OK()

	claude.Ask(claudeChore)
	w.Setenv("EFFORT_HEADLESS", "true")
	claude.Ask(claudeChore)
	claude.Ask(claudeChore, "--effort", "high")
	launched.Ask(claudeChore)
	assertNoSocketIsLeft(w)
	w.AssertLevels("medium", "low", "high", "low")
	if log := w.Log(); len(log) != 3 || log[1].Reason != "you set it by hand" || log[2].ClientLevel != "medium" {
		t.Errorf("want one record for each of the last three requests, got %v", log)
	}

	w.Effort("uninstall", "claude").OK()
	assertHolds(t, w.Effort("uninstall", "claude").OK().Stdout, "Nothing to remove")
	after, _ := os.ReadFile(filepath.Join(claude.ConfigDir, "settings.json"))
	if _, err := os.Stat(filepath.Join(claude.ConfigDir, "skills")); err == nil || string(after) != settings {
		t.Errorf("uninstalling left the skills folder (%v), or the settings as %q", err, after)
	}
}

func TestClaudeInstallsFromTheRepositoryAndFailsOpen(t *testing.T) {
	w, launched := enforcedClaude(t)
	claude := w.Claude()
	repository, _ := filepath.Abs("..")
	claude.Run("plugin", "validate", repository).OK()
	claude.Run("plugin", "marketplace", "add", repository).OK()
	claude.Run("plugin", "install", "effort@effort").OK()
	w.Effort("install", "claude").OK()

	configure(w, "mode = \"enforce\"\nheadless = true\n")
	claude.Ask(claudeChore)
	launched.Ask(claudeChore)
	assertHolds(t, w.Effort("uninstall", "claude").OK().Stdout, "Removed", "marketplace is still installed")
	claude.Ask(claudeChore)
	assertClaudeLog(t, w, "client_level sent", "medium low", "medium low", "medium low")

	configure(w, "mode = \"enforc\"\n")
	claude.Ask(claudeChore)
	if err := os.Remove(filepath.Join(w.Home, "..", "bin", "effort")); err != nil {
		t.Fatal(err)
	}
	claude.Ask(claudeChore)
	w.AssertLevels("low", "low", "low", "medium", "medium")
}
