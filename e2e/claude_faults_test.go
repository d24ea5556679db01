//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"effort/internal/testkit/standin"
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

func TestClaudeExitsWhileEffortStaysFrozen(t *testing.T) {
	w, claude := enforcedClaude(t)
	first := make(chan struct{})
	w.Provider.On(claudeChore, standin.Reply{Text: "All done.", Hold: first})
	// The client's own exit shows through a wrapper, since a frozen effort cannot report it.
	wrappers := filepath.Join(w.Home, "wrappers")
	w.WriteFile(filepath.Join(wrappers, "claude"), "#!/bin/sh\nPATH=${PATH#*:}\nclaude \"$@\"\necho client exited\n")
	if err := os.Chmod(filepath.Join(wrappers, "claude"), 0o700); err != nil {
		t.Fatal(err)
	}
	w.Setenv("PATH", wrappers+":"+filepath.Join(w.Home, "..", "bin"))
	argv := claude.Argv("-p", claudeChore)
	effort := w.Start(w.Command(argv[0], argv[1:]...))
	w.Eventually("the request", func() bool { return len(w.Provider.Requests().Of(standin.Main)) == 1 })
	effort.Signal(syscall.SIGSTOP)
	close(first)
	w.Eventually("the client to exit", func() bool { return strings.Contains(effort.Output(), "client exited") })
	effort.Signal(syscall.SIGCONT)
	effort.Wait().OK()
}
