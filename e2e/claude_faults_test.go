//go:build unix

package e2e

import (
	"strings"
	"syscall"
	"testing"

	"effort/internal/standin"
)

// On a top-level model every step waits for effort, and falling back to the client's level would lose the cache.
func TestClaudeRepeatsTheLevelWhenEffortHangsOrDies(t *testing.T) {
	for name, fault := range map[string]syscall.Signal{"hangs": syscall.SIGSTOP, "dies": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			w, claude := enforcedClaude(t)
			first := make(chan struct{})
			w.Provider.On(claudeChore,
				standin.Reply{Calls: standin.Shell("echo one").Calls, Hold: first}, standin.Shell("echo two"), standin.Say("All done."))
			argv := claude.Argv("-p", claudeChore, claudeTopLevel, "--allowedTools=Bash")
			effort := w.Start(w.Command(argv[0], argv[1:]...))
			made := func(requests int) func() bool {
				return func() bool { return len(w.Provider.Requests().Of(standin.Main)) >= requests }
			}
			w.Eventually("the first request", made(1))
			effort.Signal(fault)
			close(first)
			w.Eventually("the turn's last request", made(3))
			w.AssertLevels("medium", "medium", "medium")
			w.AssertClean()
			if fault == syscall.SIGKILL {
				return
			}

			w.Eventually("the answer", func() bool { return strings.Contains(effort.Output(), "All done.") })
			effort.Signal(syscall.SIGCONT)
			effort.Wait().OK()
		})
	}
}
