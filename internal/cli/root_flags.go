package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"effort/internal/config"
)

// joinYesOrNo rewrites "--follow-up off" as "--follow-up=off". The parser lets a flag stand bare or take the next
// word, but not both. Other flags' values and a client's own arguments stay as typed.
func joinYesOrNo(cmd *cobra.Command, args []string) []string {
	// Cobra reads os.Args in place of nil.
	joined := []string{}
	for ; len(args) > 0; args = args[1:] {
		word := args[0]
		if word == "--" || !strings.HasPrefix(word, "-") && cmd.Annotations[clientFlagsGo] == afterItsName {
			break
		}
		if i := slices.IndexFunc(cmd.Commands(), func(sub *cobra.Command) bool { return sub.Name() == word }); i >= 0 {
			cmd = cmd.Commands()[i]
		}
		switch flag := flagNamed(cmd, word); {
		case flag == nil || len(args) == 1:
		case flag.NoOptDefVal == "":
			joined, word, args = append(joined, word), args[1], args[1:]
		case flag.Value.Type() == config.BoolArg && config.IsYesOrNo(args[1]):
			word, args = word+"="+args[1], args[1:]
		}
		joined = append(joined, word)
	}
	return append(joined, args...)
}

// flagNamed returns nil for a word that is more or less than a flag's name.
func flagNamed(cmd *cobra.Command, word string) *pflag.Flag {
	if name, long := strings.CutPrefix(word, "--"); long {
		return cmd.Flags().Lookup(name)
	}
	if len(word) == 2 && word[0] == '-' {
		return cmd.Flags().ShorthandLookup(word[1:])
	}
	return nil
}
