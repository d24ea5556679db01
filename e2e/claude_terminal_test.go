package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

var claudeClosingLine = regexp.MustCompile(`(at \w+ effort.*) for \d`)

// waitForClosingLines waits until the screen's closing lines end with these labels.
func waitForClosingLines(terminal *harness.Terminal, want ...string) {
	terminal.WaitUntil("the closing lines "+strings.Join(want, ", "), func(screen string) bool {
		var labels []string
		for _, match := range claudeClosingLine.FindAllStringSubmatch(screen, -1) {
			labels = append(labels, match[1])
		}
		return len(labels) >= len(want) && slices.Equal(labels[len(labels)-len(want):], want)
	})
}

func TestClaudeShowsTheLevelThatWentOut(t *testing.T) {
	w, _ := enforcedClaude(t)
	thinking, working := make(chan struct{}), make(chan struct{})
	w.Provider.On(claudeChore, standin.Reply{Text: "Committed.", Hold: thinking})
	w.Provider.On("push it", standin.Reply{Calls: standin.Shell("echo one").Calls, Hold: working})
	w.Provider.On("tag it", standin.Shell("touch started; sleep 30"))
	terminal := w.Claude().Routed("--mode", "enforce").Terminal()

	// Nothing is saved, and /effort saves itself before the first request shows the usual level.
	terminal.Submit("/effort high")
	terminal.WaitFor("Set effort level to high")
	terminal.Submit("run the tests")
	waitForClosingLines(terminal, "at high effort (set by hand)")
	terminal.Submit("/effort medium")
	terminal.WaitFor("Set effort level to medium")

	terminal.Submit(claudeChore)
	terminal.WaitFor("… at low effort")
	close(thinking)
	waitForClosingLines(terminal, "at high effort (set by hand)", "at low effort")
	terminal.WaitFor("your usual level is medium")

	terminal.Submit("push it")
	terminal.WaitFor("… at low effort")
	terminal.Submit("think hard about the remote")
	terminal.WaitFor("queued")
	close(working)
	waitForClosingLines(terminal, "at high effort (set by hand)", "at low effort", "at xhigh effort (you asked to think hard)")

	terminal.Submit("/clear")
	terminal.WaitUntil("an empty screen", func(screen string) bool { return !strings.Contains(screen, "Committed.") })
	terminal.Submit("tag it and push the tag")
	terminal.WaitFor("… at low effort")
	w.Eventually("the command to start", func() bool {
		_, err := os.Stat(filepath.Join(w.Project, "started"))
		return err == nil
	})
	terminal.Press("Escape")
	terminal.WaitFor("nterrupted")
	terminal.Submit("now run the linter")
	waitForClosingLines(terminal, "at medium effort")
	terminal.Submit("/exit")
	terminal.Wait()
	if screen := terminal.Screen(); strings.Contains(screen, "a higher bill") {
		t.Errorf("the notice about the bill was also shown outside the client:\n%s", screen)
	}

	w.AssertClean()
	assertClaudeLog(t, w, "turn kind sent interrupted",
		"1 prompt high", "2 prompt low", "3 prompt low", "3 continuation xhigh", "1 prompt low", "2 prompt medium true")
}

func TestClaudeTakesAnApprovedPlanAsAPrompt(t *testing.T) {
	w, claude := enforcedClaude(t)
	w.Provider.On(claudeChore, standin.Tool("ExitPlanMode", map[string]any{}))
	terminal := claude.Terminal()
	terminal.Submit("/plan")
	terminal.WaitFor("plan mode on")
	terminal.Submit(claudeChore)
	terminal.WaitFor("1. Yes")
	w.Eventually("the approval", func() bool {
		time.Sleep(time.Second) // the dialog ignores keys until there has been a pause
		terminal.Press("Enter")
		return len(w.Provider.Requests().Of(standin.Main)) == 2
	})
	waitForClosingLines(terminal, "at medium effort")
	terminal.Submit("/exit")
	terminal.Wait()
	assertClaudeLog(t, w, "turn kind reason", "1 prompt a turn in plan mode does not drop", "2 prompt an empty prompt keeps the last level")
}
