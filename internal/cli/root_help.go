package cli

import "github.com/spf13/cobra"

// Cobra sorts the help by name unless this global says otherwise.
func init() { cobra.EnableCommandSorting = false }

// newHelpCommand replaces cobra's, which answers a mistyped command with the general help and exit code 0.
func newHelpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND]",
		Short: "Show a command's help",
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			parent, _, _ := cmd.Root().Find(args)
			return startingWith(typed, commandNames(parent)), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, _ := cmd.Root().Find(args)
			topic.InitDefaultHelpFlag()
			if !topic.HasSubCommands() {
				rest = nil
			}
			return helpOrUnknown(topic, rest)
		},
	}
}

func commandNames(parent *cobra.Command) (names []string) {
	for _, sub := range parent.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return names
}
