// Package cli is the command line. Each command is one file, and addCommands lists them.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"effort/internal/client/known"
	"effort/internal/config"
	"effort/internal/support/spelling"
)

//go:generate go test -count=1 -run TestTheReferenceIsCurrent . -rewrite-reference

// Exit codes. "effort run" also passes its client's on.
const (
	exitFailure      = 1
	exitUsage        = 2
	exitCannotStart  = 126
	exitNotInstalled = 127
)

// addCommands is the list of commands, in the order of the help and the reference.
func addCommands(root *cobra.Command) {
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Start here", newSetupCommand(), newRunCommand(), newPickCommand(), newWhyCommand(), newAuditCommand(), newDoctorCommand())
	group("Steer it", newModeCommand(), newGoalCommand(), newRouteCommand(), newWrongCommand(), newConfigCommand(), newModelsCommand(),
		newInstallCommand(), newUninstallCommand())
	group("See what it did", newStatusCommand(), newLogCommand(), newWatchCommand(), newReportCommand(), newUICommand())
	group("Go further", newSolveCommand(), newBenchCommand(), newServeCommand(), newTokenCommand(), newSkillsCommand(), newEvalCommand())
	root.AddCommand(newCompletionCommand(), newVersionCommand())
	for _, c := range known.Clients {
		if c.Command != nil {
			root.AddCommand(c.Command(configInput))
		}
	}
}

// Main runs the process's command line and returns its exit code.
func Main() int { return Execute(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr) }

// Execute runs one command line and returns its exit code. It is the only place that prints an error.
func Execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(joinYesOrNo(root, args))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	code := exitFailure
	if exit, is := errors.AsType[exitError](err); is {
		code, err = exit.code, exit.err
	} else if _, is := errors.AsType[*config.Error](err); is {
		code = exitUsage
	}
	if err != nil {
		notify(stderr, err.Error())
	}
	return code
}

// exitError ends the program with a code of its own. With a nil err nothing is printed.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string { return fmt.Sprintf("exit code %d: %v", e.code, e.err) }

func (e exitError) Unwrap() error { return e.err }

// usageErrorf reports a mistake in the command line. The text ends in a next step.
func usageErrorf(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "effort",
		Short: "Pick how hard a coding agent's model thinks, turn by turn",
		Long: `Pick how hard a coding agent's model thinks, turn by turn.

  level   how hard the model thinks: low, medium, high, xhigh or max
  mode    shadow only logs the router's picks, enforce sends them, and off makes none
  goal    save only lowers your usual level, quality only raises it, and balanced does both
  route   a level that you set for a conversation, in place of the picks`,
		Example: `  effort setup                        find your savings, and route your agents
  effort run --mode enforce claude    route one session
  effort pick "commit this"           try a prompt, with no agent
  effort why                          explain the last turn`,
		Version:       currentVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
		Args:          cobra.ArbitraryArgs,
		RunE:          helpOrUnknown,
	}
	root.SetFlagErrorFunc(explainFlagError)
	root.SetVersionTemplate("effort {{.Version}}\n")
	root.SetHelpCommand(newHelpCommand())
	root.InitDefaultHelpFlag()
	root.InitDefaultVersionFlag()
	addCommands(root)
	complete(root)
	return root
}

// complete gives a command and those below it what every command has.
func complete(cmd *cobra.Command) {
	addSettingFlags(cmd)
	addCompletions(cmd)
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			err := check(cmd, args)
			if _, explained := errors.AsType[exitError](err); err == nil || explained {
				return err
			}
			if check(cmd, nil) == nil && check(cmd, args[:1]) != nil {
				return usageErrorf("`%s` takes no argument, and got %.80q: see `%[1]s --help`", cmd.CommandPath(), args[0])
			}
			return usageErrorf("wrong number of arguments: use `%s %s`", cmd.Parent().CommandPath(), cmd.Use)
		}
	}
	for _, sub := range cmd.Commands() {
		complete(sub)
	}
}

// clientFlagsGo annotates a command that starts a client with the place for that client's flags.
const clientFlagsGo = "client flags go"

// afterItsName is that place where effort's own flags end with the client's name.
const afterItsName = "after its name"

// helpOrUnknown is the RunE of a command that only groups others.
func helpOrUnknown(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cmd.Help()
	}
	if !cmd.HasParent() && slices.Contains(known.Names(), args[0]) {
		return usageErrorf("unknown command %q: to start that client, use `effort run %s`", args[0], args[0])
	}
	return usageErrorf("unknown command %q: %s", args[0], spelling.Instead(args[0], commandNames(cmd)))
}

func explainFlagError(cmd *cobra.Command, err error) error {
	if words := cmd.Flags().Args(); cmd.HasSubCommands() && len(words) > 0 {
		// The flag may well be right for the command that was meant.
		return helpOrUnknown(cmd, words)
	}
	if invalid, is := errors.AsType[*pflag.InvalidValueError](err); is {
		// The parser's own words name Go functions.
		return usageErrorf("--%s: cannot use %.80q: see `%s --help`", invalid.GetFlag().Name, invalid.GetValue(), cmd.CommandPath())
	}
	if typed, unknown := strings.CutPrefix(err.Error(), "unknown flag: --"); unknown {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		nearest, found := spelling.Nearest(typed, names)
		switch place := cmd.Annotations[clientFlagsGo]; {
		case found && place != "":
			return usageErrorf("%w: put the client's own flags %s, or did you mean --%s?", err, place, nearest)
		case found:
			return usageErrorf("%w: did you mean --%s?", err, nearest)
		case place != "":
			return usageErrorf("%w: put the client's own flags %s, or see `%s --help`", err, place, cmd.CommandPath())
		}
		if cmd.HasSubCommands() {
			return usageErrorf("%w: put a command's flags after its name, or see `%s --help`", err, cmd.CommandPath())
		}
	}
	return usageErrorf("%w: see `%s --help`", err, cmd.CommandPath())
}
