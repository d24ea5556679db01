// Package shellword writes text so that a POSIX shell reads it as it is.
package shellword

import (
	"regexp"
	"strings"
)

var plain = regexp.MustCompile(`^[\w./:-][\w./:=@,+-]*$`)

// Quote returns text as one word, in quotes if it needs them.
func Quote(text string) string {
	if plain.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Unquote undoes Quote.
func Unquote(word string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(word, "'"), "'"), `'\''`, "'")
}

// Join returns a command line.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
