package cli

import (
	"fmt"
	"io"

	"effort/internal/view/report"
)

// notify writes messages of ours, each under the program's name. They may quote the user's text,
// so nothing in them can steer the terminal.
func notify(stderr io.Writer, messages ...string) {
	for _, message := range messages {
		fmt.Fprintln(stderr, "effort:", report.CleanLines(message))
	}
}
