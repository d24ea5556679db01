package toolcall

import (
	"slices"
	"strings"
)

var (
	// readers fail when a path is mistyped or a search finds nothing, which says nothing about the task.
	readers = []string{"cat", "find", "grep", "head", "ls", "nl", "rg", "sed", "stat", "tail", "wc"}
	// writingFlags make one of them change files.
	writingFlags = []string{"-i", "--in-place", "-delete", "-exec", "-ok", "-fprint", "-fls"}
)

func isLoneReader(command string) bool {
	program, _, _ := strings.Cut(strings.TrimSpace(command), " ")
	return slices.Contains(readers, program) && !strings.ContainsAny(withoutQuoted(command), ";&|\n")
}

func withoutQuoted(command string) string {
	var bare []byte
	for i := 0; i < len(command); {
		if c := command[i]; c == '"' || c == '\'' {
			if literal := LiteralAt(command[i:]); literal != "" {
				i += len(literal)
				continue
			}
			// What follows an open quote counts as bare, which is the careful reading.
			return string(bare) + command[i:]
		}
		bare, i = append(bare, command[i]), i+1
	}
	return string(bare)
}

// LiteralAt returns the quoted string that a text starts with, or nothing if it is not closed.
func LiteralAt(text string) string {
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return text[:i+1]
		} else if text[i] == '\\' && text[0] == '"' {
			i++
		}
	}
	return ""
}

// OnlyReads reports whether a shell command is known to change nothing.
func OnlyReads(command string) bool {
	if !isLoneReader(command) {
		return false
	}
	bare := withoutQuoted(command)
	return !strings.ContainsAny(bare, ">`(") && !slices.ContainsFunc(strings.Fields(bare), func(word string) bool {
		return slices.ContainsFunc(writingFlags, func(flag string) bool { return strings.HasPrefix(word, flag) })
	})
}
