package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"effort/internal/client/install"
	"effort/internal/config"
	"effort/internal/support/spelling"
)

func newCompletionCommand() *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completion script for " + spelling.Or(shells),
		Example: `  source <(effort completion bash)                                   in ~/.bashrc; needs bash-completion
  source <(effort completion zsh)                                    in ~/.zshrc, after compinit
  effort completion fish | source                                    in config.fish
  effort completion powershell | Out-String | Invoke-Expression      in $PROFILE`,
		ValidArgs: shells,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageErrorf("name one shell: %s", spelling.Or(shells))
			}
			root, out := cmd.Root(), cmd.OutOrStdout()
			switch shell, err := config.Choose(args[0], shells...); shell {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(out)
			default:
				return exitError{exitUsage, err}
			}
		},
	}
}

// addCompletions offers a flag's words where it has some, and file names only where a path is wanted.
func addCompletions(cmd *cobra.Command) {
	takesFiles := slices.ContainsFunc([]string{"PATH", "FILE", "TRIALS", "ARGS"}, func(arg string) bool { return strings.Contains(cmd.Use, arg) })
	if !takesFiles && cmd.ValidArgs == nil && cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, completeFlag(flag)) // This fails where the command has its own.
	})
}

func completeFlag(flag *pflag.Flag) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch arg, _ := pflag.UnquoteUsage(flag); arg {
		case "PATH", "PATH|URL", "FILE":
			return nil, cobra.ShellCompDirectiveDefault
		case "DIR":
			return nil, cobra.ShellCompDirectiveFilterDirs
		}
		// In a list, such as low,high, only the last word is unfinished.
		done := typed[:strings.LastIndex(typed, ",")+1]
		var words []string
		for _, choice := range flagChoices(flag) {
			words = append(words, done+choice)
		}
		return startingWith(typed, words), cobra.ShellCompDirectiveNoFileComp
	}
}

func flagChoices(flag *pflag.Flag) (choices []string) {
	if setting, is := flag.Value.(*settingFlag); is {
		return setting.Choices()
	}
	switch flag.Name {
	case "client":
		return namesOf(audited())
	case "shell":
		for _, shell := range install.Shells {
			choices = append(choices, string(shell))
		}
	}
	return choices
}

func startingWith(typed string, words []string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, typed) })
}
