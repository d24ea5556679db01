package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"effort/e2e/harness"
)

// hangs notes the number of a child that is deaf to SIGTERM and in a process group of its own.
const hangs = `set -m; sh -c 'trap "" TERM; echo $$ > ~/child.new; mv ~/child.new ~/child; exec sleep 300' & wait`

// withFakeClaude returns a world whose claude is a script.
func withFakeClaude(t *testing.T, script string) *harness.World {
	w := harness.New(t)
	path := filepath.Join(w.Project, "..", "bin", "claude")
	w.WriteFile(path, "#!/usr/bin/env bash\n"+script+"\n")
	w.Run("chmod", "+x", path).OK()
	return w
}

func TestSolveLeavesNothingAfterCtrlC(t *testing.T) {
	w := withFakeClaude(t, hangs)
	solve := w.Start(w.Command(w.Binary(), "solve", "--json", "--fresh", "--check", "false", "claude", "task"))
	var child []byte
	w.Eventually("the agent's child", func() bool {
		child, _ = os.ReadFile(filepath.Join(w.Home, "child"))
		return child != nil
	})
	solve.Signal(os.Interrupt)
	wantOutcome(t, solve.Wait(), 130, "halted", `["stopped"]`)
	wantNoWorktree(t, w)
	w.Eventually("the child to end", func() bool {
		state := w.Run("ps", "-o", "stat=", "-p", strings.TrimSpace(string(child))).Stdout
		return state == "" || strings.Contains(state, "Z")
	})
}

func TestSolveExitsAsTheCheckSays(t *testing.T) {
	w := withFakeClaude(t, `echo "$CLAUDE_CODE_EFFORT_LEVEL" >> ~/levels`)
	w.WriteFile(".claude/settings.json", `{"effortLevel": "xhigh"}`)
	wantOutcome(t, w.Effort("solve", "--json", "--check", "true", "claude", "task"), 0, "solved", `["passed"]`)
	failed := w.Effort("solve", "--json", "--check", "false", "claude", "task", "--", "--model", "claude-opus-5")
	wantOutcome(t, failed, 1, "out_of_rungs", `["failed","failed","failed"]`)
	if !strings.Contains(failed.Stderr, "none changed a file") {
		t.Error(failed)
	}
	if missing := w.Effort("solve", "--check", "no-such-program", "claude", "task"); missing.Code != 1 || !strings.Contains(missing.Stderr, "cannot start") {
		t.Error(missing)
	}
	w.Setenv("EFFORT_CHECK", "touch injected")
	if planted := w.Effort("solve", "claude", "task"); planted.Code != 2 {
		t.Error(planted)
	}
	if got := w.Run("cat", filepath.Join(w.Home, "levels")).Stdout; got != "xhigh\nlow\nmedium\nhigh\n" {
		t.Errorf("the usual level, then the default rungs, then no call: got %q", got)
	}
}

func TestSolveStopsAtTheTimeLimit(t *testing.T) {
	w := withFakeClaude(t, "sleep 300")
	// On a loaded machine the limit can come before the attempt.
	if result := w.Effort("solve", "--max-time", "1s", "--check", "false", "claude", "task"); result.Code != 1 ||
		!strings.Contains(result.Stderr, "time limit") || strings.Contains(result.Stderr, "attempt 2") {
		t.Error(result)
	}
}

func TestSolveFreshChecksAgainWithTheUsersNewEdits(t *testing.T) {
	w := withFakeClaude(t, `touch fixed "$PROJECT/breaks"`)
	w.Setenv("PROJECT", w.Project)
	result := w.Effort("solve", "--fresh", "--check", "test -f fixed && test ! -f breaks", "claude", "task")
	if result.Code != 1 || !strings.Contains(result.Stderr, "together with your own edits") {
		t.Error(result)
	}
	w.Run("ls", "fixed", "breaks").OK()
}

func TestSolveFreshKeepsIgnoredPermissions(t *testing.T) {
	w := withFakeClaude(t, `grep -q deny .claude/settings.local.json && touch fixed`)
	w.WriteFile(".gitignore", ".claude\n")
	w.WriteFile(".claude/settings.local.json", `{"permissions":{"deny":["Bash"]}}`)
	w.Effort("solve", "--fresh", "--check", "test -f fixed", "claude", "task").OK()
}
