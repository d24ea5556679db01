package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxPickBytes bounds a prompt on standard input, and a line of a batch.
const maxPickBytes = 64 << 20

func wantsStdin(args []string) bool { return len(args) == 0 || len(args) == 1 && args[0] == "-" }

// promptOf returns the prompt in the arguments or on standard input. It waits for a terminal only after "-".
func promptOf(cmd *cobra.Command, args []string, example string) (prompt string, err error) {
	prompt = strings.Join(args, " ")
	if wantsStdin(args) && (len(args) == 1 || !isTerminal(cmd.InOrStdin())) {
		prompt, err = readPrompt(cmd.InOrStdin())
	}
	if err == nil && strings.TrimSpace(prompt) == "" {
		err = usageErrorf("there is no prompt to judge: try `%s %q`", cmd.CommandPath(), example)
	}
	return prompt, err
}

func readPrompt(stdin io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(asText(stdin), maxPickBytes+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("read the prompt: %w: give it as an argument instead", err)
	case len(text) > maxPickBytes:
		return "", usageErrorf("the prompt is over %d MiB: shorten it", maxPickBytes>>20)
	}
	return string(text), nil
}

// asText reads UTF-8, or what a byte-order mark announces.
func asText(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// isTerminal reports whether a command's input or output is one.
func isTerminal(stream any) bool {
	file, is := stream.(*os.File)
	return is && term.IsTerminal(int(file.Fd()))
}
