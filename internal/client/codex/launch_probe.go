package codex

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"

	"effort/internal/client/launch"
)

// Codex calls -c deprecated, and has no other way to move its model calls for one run: a profile needs a file in
// its home, displaces the user's own, and is refused by app-server.

// checkTakesOverrides gives Codex a base URL of the wrong type, which it refuses for as long as -c works.
// Only clear evidence declines: any other failure is Codex's own to report.
func checkTakesOverrides(ctx context.Context, program string) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	probe := exec.CommandContext(ctx, program, "-c", baseKey+"=[]", "features", "list")
	probe.WaitDelay = time.Second
	listed, err := probe.Output()
	ignored := err == nil && strings.Contains(string(listed), " stable ")
	failure, failed := errors.AsType[*exec.ExitError](err)
	if ignored || failed && strings.Contains(string(failure.Stderr), "unexpected argument '-c'") {
		return launch.Decline("this version of Codex no longer takes `-c %s`, by which effort reaches its requests: upgrade effort, or go back to an earlier Codex", baseKey)
	}
	return nil
}
