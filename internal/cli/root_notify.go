package cli

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// notify writes messages of ours, each under the program's name. They may quote the user's text,
// so nothing in them can steer the terminal.
func notify(stderr io.Writer, messages ...string) {
	for _, message := range messages {
		fmt.Fprintln(stderr, "effort:", strings.Map(func(r rune) rune {
			if unicode.IsControl(r) && r != '\n' {
				return ' '
			}
			return r
		}, message))
	}
}

// storeNotice tells the user that routing goes on without the store.
func storeNotice(err error) string { return fmt.Sprintf("no level is changed while %v", err) }
