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
	// writingFlags make one of them change files.
	writingFlags = []string{"-i", "--in-place", "-delete", "-exec", "-ok", "-fprint", "-fls"}
	quoted       = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'`)
)

// ExitResult returns what a shell command's exit code counts as.
func ExitResult(command, code string) step.Result {
	switch {
	case code == "0":
		return step.OK
	case isLoneReader(command):
		return step.Excused
	default:
		return step.Failed
	}
}

func isLoneReader(command string) bool {
	program, _, _ := strings.Cut(strings.TrimSpace(command), " ")
	return slices.Contains(readers, program) && !strings.ContainsAny(quoted.ReplaceAllString(command, ""), ";&|\n")
}

// OnlyReads reports whether a shell command is known to change nothing.
func OnlyReads(command string) bool {
	if !isLoneReader(command) {
		return false
	}
	bare := quoted.ReplaceAllString(command, "")
	return !strings.ContainsAny(bare, ">`(") && !slices.ContainsFunc(strings.Fields(bare), func(word string) bool {
		return slices.ContainsFunc(writingFlags, func(flag string) bool { return strings.HasPrefix(word, flag) })
	})
}
