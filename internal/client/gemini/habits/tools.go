package habits

import (
	"regexp"
	"strings"

	"effort/internal/client/toolcall"
	"effort/internal/wire"
)

var (
	// failedEnd matches the lines that the CLI puts after a command that failed or was killed.
	failedEnd = regexp.MustCompile(`\n(?:Exit Code: -?[1-9]\d*|Signal: \w+)(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*\s*$`)
	refusal   = regexp.MustCompile(`^(?:\[Operation Cancelled\]|Command was cancelled|Command rejected|Tool execution .*(?:denied|blocked)|Tool ".*" not found|params)`)
)

// ReadResult adds what the CLI says in a result's text. It does not flag a command that fails.
func ReadResult(c *toolcall.Call, result wire.Value) {
	flagged := c.Status == toolcall.Flagged
	if !flagged && !c.IsShell() {
		c.Status = toolcall.Passed
		return
	}
	// The CLI wraps a result, and may add project context after it.
	said, _, _ := strings.Cut(strings.TrimPrefix(result.Text(), "<untrusted_context>\n"), "\n</untrusted_context>")
	switch {
	case refusal.MatchString(said):
		c.Status = toolcall.Refused
	case flagged, strings.HasPrefix(said, "Command was automatically cancelled"):
		c.Status = toolcall.Flagged
	case failedEnd.MatchString(said):
		c.ExitCode = "1"
	case strings.HasPrefix(said, "Output: "), strings.Contains(said, "\nExit Code: 0\n"):
		c.Status = toolcall.Passed
	default:
		// It went to the background, or its output was masked.
		c.Status = toolcall.Unmarked
	}
}
