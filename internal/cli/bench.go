package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/solve/bench"
	"effort/internal/solve/bench/result"
	"effort/internal/solve/check"
	"effort/internal/solve/workspace"
	"effort/internal/support/shellword"
)

func newBenchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure success and cost at each level, on tasks from your own repository",
		Long: "Find out whether a cheaper level, or `effort solve`, does as much of your work as your usual level.\n" +
			"An agent makes your past commits again, and their own tests judge it. Your repository is only read.",
		Example: `  effort bench tasks --check "npm test" --setup "npm ci"
  effort bench run --check "npm test" --setup "npm ci" --max-cost 50 claude -- --permission-mode acceptEdits
  effort bench report`,
		Args: cobra.ArbitraryArgs,
		RunE: helpOrUnknown,
	}
	cmd.AddCommand(newBenchTasksCommand(), newBenchRunCommand(), newBenchReportCommand())
	return cmd
}

func withBenchDir(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("dir", "", "the `FOLDER` of the tasks and results, in place of this repository's own among effort's files")
	return cmd
}

// benchDir returns the folder of the tasks and results.
func (in invocation) benchDir() (string, error) {
	if dir := in.cmd.Flag("dir").Value.String(); dir != "" {
		return dir, nil
	}
	return projectsBenchDir(in.cmd.Context(), in.config)
}

// nextBench returns another of bench's commands, with those of the named flags and --dir that this one was given.
func nextBench(cmd *cobra.Command, command string, flags ...string) string {
	words := []string{"effort", "bench", command}
	for _, name := range append(flags, "dir") {
		if flag := cmd.Flag(name); flag.Changed {
			value := flag.Value.String()
			if setting, is := flag.Value.(*settingFlag); is {
				value = setting.given[len(setting.given)-1]
			}
			words = append(words, "--"+name, value)
		}
	}
	return shellword.Join(words...)
}

func projectsBenchDir(ctx context.Context, cfg *config.Config) (string, error) {
	repository, err := openRepository(ctx)
	return result.Dir(cfg.Paths.Data, repository.Dir()), err
}

func openRepository(ctx context.Context) (workspace.Tree, error) {
	repository, err := workspace.Open(ctx, ".")
	if err != nil {
		return repository, usageErrorf("bench needs a git repository (%w): change to your project's folder", err)
	}
	return repository, nil
}

// benchWork is the body of a command that tests commits. dir holds the tasks.
type benchWork func(ctx context.Context, in invocation, project *bench.Project, dir string, tasks bench.Tasks) error

// withProject gives a command the flags that say how to test a commit, and runs it until it is done or interrupted.
func withProject(cmd *cobra.Command, work benchWork) *cobra.Command {
	setup := cmd.Flags().String("setup", "", "a shell `COMMAND` to run first in each copy of the files, such as \"npm ci\"")
	return withConfig(withBenchDir(cmd), func(in invocation, _ []string) error {
		// These would lead a check or an agent back to the user's repository.
		for _, name := range append([]string{"OLDPWD"}, workspace.RepositoryVariables...) {
			_ = os.Unsetenv(name) // Only a malformed name can fail.
		}
		project, err := in.benchProject(*setup)
		if err != nil {
			return err
		}
		dir, err := in.benchDir()
		if err != nil {
			return err
		}
		tasks, err := bench.ReadTasks(dir)
		if err != nil {
			return exitError{exitUsage, err}
		}
		ctx, release := untilSignal(cmd.Context())
		defer release()
		defer project.RemoveCopy()
		err = work(ctx, in, project, dir, tasks)
		if stop, signalled := errors.AsType[interruption](context.Cause(ctx)); signalled && err != nil {
			return exitError{launch.SignalCode(stop.signal), errors.New("interrupted: what is done is saved, so run the same command again to go on")}
		}
		return err
	})
}

func (in invocation) benchProject(setup string) (_ *bench.Project, err error) {
	ctx := in.cmd.Context()
	project := &bench.Project{
		Check: check.Check{Command: config.CheckCommand.Get(in.config), Timeout: config.CheckTimeout.Get(in.config)},
		Setup: setup, PermissionFiles: permissionFiles(),
		Progress: func(line string) { notify(in.cmd.ErrOrStderr(), line) },
	}
	if project.Check.Command == "" {
		return nil, usageErrorf("there is no check to run the tests with: add --check \"go test ./...\", or set check in %s", in.config.Paths.Config)
	}
	if project.Repository, err = openRepository(ctx); err != nil {
		return nil, err
	}
	shallow, err := project.Repository.Shallow(ctx)
	if shallow {
		project.Progress("this is a shallow clone, so its older commits cannot be tasks: `git fetch --unshallow` gets them")
	}
	dirty, statusErr := project.Repository.Dirty(ctx)
	if dirty {
		project.Progress("you have uncommitted changes: tasks come from commits alone, so they are neither used nor touched")
	}
	if err := errors.Join(err, statusErr); err != nil {
		return nil, fmt.Errorf("read the repository: %w", err)
	}
	return project, nil
}
