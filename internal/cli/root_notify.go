package cli

import (
	"fmt"
	"io"
	"strings"

	"effort/internal/view/report"
)

// notify writes messages of ours, each under the program's name. They may quote the user's text,
// so nothing in them can steer the terminal.
func notify(stderr io.Writer, messages ...string) {
	for _, message := range messages {
		lines := strings.Split(message, "\n")
		for i, line := range lines {
			lines[i] = report.Clean(line)
		}
		fmt.Fprintln(stderr, "effort:", strings.Join(lines, "\n"))
	}
}
