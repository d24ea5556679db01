package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/client"
	"effort/internal/client/headless"
	"effort/internal/client/known"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/solve"
	"effort/internal/solve/ladder"
	"effort/internal/support/spelling"
)

type solveCommand struct{ job solve.Job }

func newSolveCommand() *cobra.Command {
	var c solveCommand
	cmd := &cobra.Command{
		Use:   "solve --check COMMAND [flags] CLIENT PROMPT [-- ARGS...]",
		Short: "Start a task at a cheap level, and climb only when a check fails",
		Long: "Have " + spelling.Or(namesOf(drivable())) + " do a task at a cheap level, then run your check.\n" +
			"If that fails, the agent gets its output and tries a level higher: low, medium, then high on most models.\n" +
			"The exit code is 0 only if the check passed in your own folder.\n" +
			"A PROMPT of - is read from standard input. ARGS go to the client, which gets no permission that you did not give it.",
		Example: `  effort solve --check "go test ./..." claude "fix the flaky lease test" -- --permission-mode acceptEdits
  effort solve --check "npm test" --ladder low,high --fresh --max-cost 5 codex "add CSV export" -- --sandbox workspace-write
  effort solve --test-first --protect "tests/**" claude "reject empty names" -- --permission-mode acceptEdits`,
		ValidArgs:   namesOf(drivable()),
		Args:        cobra.ArbitraryArgs,
		RunE:        c.run,
		Annotations: map[string]string{clientFlagsGo: "last, after --"},
	}
	flags := cmd.Flags()
	flags.BoolVar(&c.job.Fresh, "fresh", false, "start each attempt in a new copy of your files, and apply the one that passes")
	flags.StringArrayVar(&c.job.Protect, "protect", nil, "count an edit to a file that matches this `GLOB` as a failed check, and undo it; may be repeated")
	flags.BoolVar(&c.job.TestFirst, "test-first", false, "have a failing test written first, at your usual level, and protect it; without --check the agent names the command")
	flags.BoolVar(&c.job.Architect, "architect", false, "have the change planned first, at high")
	flags.BoolVar(&c.job.Judge, "judge", false, "have a passing change reviewed, at high; a rejection counts as a failed check")
	flags.Float64Var(&c.job.MaxCost, "max-cost", 0, "stop once the run has cost this many `DOLLARS` at list prices")
	flags.DurationVar(&c.job.MaxTime, "max-time", 0, "stop the run after this `TIME`, such as 30m")
	withJSON(cmd).Flag("json").Usage = "print the outcome as JSON"
	return cmd
}

func (c *solveCommand) run(cmd *cobra.Command, args []string) error {
	cfg, err := loadConfig(cmd)
	if err != nil {
		return err
	}
	if err := c.readJob(cmd, cfg, args); err != nil {
		return err
	}
	ctx, release := untilSignal(cmd.Context())
	defer release()
	a := openToDrive(cfg)
	defer a.Close()

	outcome, err := solve.Run(ctx, a, c.job)
	if err == nil {
		err = printOutcome(cmd, outcome)
	}
	if stop, signalled := errors.AsType[interruption](context.Cause(ctx)); signalled && !outcome.Passed {
		// Once a rung has passed, the user must hear what became of its work.
		if outcome.Stop != ladder.Solved {
			err = stop
		}
		return exitError{launch.SignalCode(stop.signal), err}
	}
	return err
}

func (c *solveCommand) readJob(cmd *cobra.Command, cfg *config.Config, args []string) (err error) {
	var clientArgs []string
	// Dashes ahead of the prompt only let it start with one.
	if dash := cmd.ArgsLenAtDash(); dash >= 2 {
		args, clientArgs = args[:dash], args[dash:]
	} else if dash >= 0 && len(args) > 2 && args[2] == "--" {
		args, clientArgs = args[:2], args[3:]
	}
	validCost := c.job.MaxCost > 0 || !cmd.Flags().Changed("max-cost")
	validTime := c.job.MaxTime > 0 || !cmd.Flags().Changed("max-time")
	switch {
	case len(args) != 2:
		return usageErrorf("give a client and one prompt in quotes, and the client's own arguments after --: see `effort solve --help`")
	case config.CheckCommand.Get(cfg) == "" && !c.job.TestFirst:
		return usageErrorf("there is no check to tell when the work is done: add --check \"go test ./...\", set check in %s, or have one written with --test-first", cfg.Paths.Config)
	case solve.CheckPatterns(c.job.Protect) != nil:
		return usageErrorf("--protect: %v", solve.CheckPatterns(c.job.Protect))
	case !validCost || !validTime:
		return usageErrorf("--max-cost and --max-time must be above 0: leave one out for no limit")
	}
	if c.job.Task = args[1]; c.job.Task == "-" {
		if c.job.Task, err = readPrompt(cmd.InOrStdin()); err != nil {
			return err
		}
	}
	if strings.TrimSpace(c.job.Task) == "" {
		return usageErrorf("the prompt is empty: say what the agent is to do")
	}
	if c.job.Client, err = findDrivable(args[0], clientArgs); err != nil {
		return err
	}
	c.job.PermissionFiles, c.job.MissesTooMuch = permissionFiles(), func(check string) bool { return benchFoundMisses(cmd.Context(), cfg, check) }
	c.job.Progress = func(line string) { notify(cmd.ErrOrStderr(), line) }
	if c.job.Dir, err = os.Getwd(); err != nil {
		return fmt.Errorf("%w: change to the project's folder", err)
	}
	return nil
}

// drivable returns the clients that solve can drive.
func drivable() []client.Client {
	return slices.DeleteFunc(slices.Clone(known.Clients), func(c client.Client) bool { return c.Headless == nil })
}

func openToDrive(cfg *config.Config) *app.App {
	a := app.Open(cfg, nil)
	a.Clients = known.Habits()
	slog.SetDefault(a.Log)
	return a
}

func permissionFiles() (files []string) {
	for _, c := range drivable() {
		files = append(files, c.Headless.PermissionFiles...)
	}
	return files
}

// findDrivable checks the user's arguments for a client, and looks it up in PATH.
func findDrivable(name string, args []string) (*headless.Client, error) {
	name = strings.ToLower(name)
	for _, c := range drivable() {
		if c.Name == name {
			path, err := c.LookPath(name)
			found := &headless.Client{Name: name, Path: path, Args: args, Driver: c.Headless}
			if err = cmp.Or(found.CheckArgs(), err); errors.Is(err, client.ErrNotInstalled) {
				return nil, exitError{exitNotInstalled, err}
			} else if err != nil {
				return nil, exitError{exitUsage, err}
			}
			return found, nil
		}
	}
	return nil, usageErrorf("solve cannot drive %q: %s", name, spelling.Instead(name, namesOf(drivable())))
}

// printOutcome returns the outcome's problem as an error.
func printOutcome(cmd *cobra.Command, outcome solve.Outcome) error {
	if n := len(outcome.Attempts); n > 0 && !wantsJSON(cmd) {
		if last := outcome.Attempts[n-1].Check; last != nil && !last.Passed && last.Output != "" {
			notify(cmd.ErrOrStderr(), "the last check said:\n"+last.Output)
		}
	}
	if err := printReport(cmd, outcome, outcome.String()); outcome.Passed {
		return err
	}
	return errors.New(outcome.Problem)
}

type interruption struct{ signal os.Signal }

func (interruption) Error() string { return "interrupted: run the command again to start over" }

// untilSignal ends a context with an interruption. Until release, neither a second signal nor a reader that has
// left can end the process ahead of its cleaning up.
func untilSignal(parent context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals, stopCatching := launch.CatchSignals()
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	go func() {
		select {
		case sig := <-signals:
			cancel(interruption{sig})
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		cancel(nil)
		stopCatching()
		signal.Stop(brokenPipe)
	}
}
