package wire

import (
	"regexp"
	"slices"
	"strings"

	"effort/internal/step"
)

var (
	// readers fail when a path is mistyped or a search finds nothing, which says nothing about the task.
	readers = []string{"cat", "find", "grep", "head", "ls", "nl", "rg", "sed", "stat", "tail", "wc"}
	quoted  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'`)
)

// ExitResult returns what a shell command's exit code counts as.
func ExitResult(command, code string) step.Result {
	program, _, _ := strings.Cut(strings.TrimSpace(command), " ")
	switch {
	case code == "0":
		return step.OK
	case slices.Contains(readers, program) && !strings.ContainsAny(quoted.ReplaceAllString(command, ""), ";&|\n"):
		return step.Excused
	default:
		return step.Failed
	}
}
