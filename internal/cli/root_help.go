package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

// groups orders the verbs in help and in the reference. A verb that is not named here comes last.
var groups = []struct {
	title string
	verbs []string
}{
	{"Start here", []string{"run", "pick", "why", "audit", "doctor"}},
	{"Steer it", []string{"mode", "route", "wrong", "config", "models", "install", "uninstall"}},
	{"See what it did", []string{"status", "log", "watch", "report", "ui"}},
	{"Go further", []string{"solve", "serve", "token", "skills", "eval"}},
}

func init() { cobra.EnableCommandSorting = false }

func addInGroups(root *cobra.Command, verbs []func() *cobra.Command) {
	var left []*cobra.Command
	for _, verb := range verbs {
		left = append(left, verb())
	}
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, name := range group.verbs {
			if i := slices.IndexFunc(left, func(cmd *cobra.Command) bool { return cmd.Name() == name }); i >= 0 {
				left[i].GroupID = group.title
				root.AddCommand(left[i])
				left = slices.Delete(left, i, i+1)
			}
		}
	}
	root.AddCommand(left...)
}

// newHelpCommand replaces cobra's, which answers a mistyped verb with the general help and exit code 0.
func newHelpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND]",
		Short: "Show a command's help",
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			parent, _, _ := cmd.Root().Find(args)
			return startingWith(typed, verbNames(parent)), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, _ := cmd.Root().Find(args)
			topic.InitDefaultHelpFlag()
			if !topic.HasSubCommands() {
				rest = nil
			}
			return helpOrUnknownVerb(topic, rest)
		},
	}
}

func verbNames(parent *cobra.Command) (names []string) {
	for _, sub := range parent.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return names
}
