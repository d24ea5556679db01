package cli

import (
	"errors"
	"log/slog"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/config"
	"effort/internal/launch"
	"effort/internal/suggest"
)

func init() { register(newRunCommand) }

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] CLIENT [ARGS...]",
		Short: "Start a coding agent with its effort routed",
		Long: "Start " + suggest.Or(launch.Names()) + " from PATH with its effort routed, without editing its configuration.\n" +
			"Flags before CLIENT are effort's. Everything after it goes to the client as typed.",
		Example: `  effort run claude                               log the picks, change nothing
  effort run --mode enforce claude --continue     act on them
  effort run --mode enforce --goal save codex     never go above your usual level`,
		ValidArgs: launch.Names(),
		Args:      cobra.ArbitraryArgs,
		RunE:      runClient,
	}
	cmd.Flags().SetInterspersed(false)
	showSettings(cmd, config.Mode.Key, config.Goal.Key, config.Floor.Key, config.Ceiling.Key, config.ShiftBudget.Key, config.Upstream.Key)
	return cmd
}

func runClient(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usageErrorf("name the client to start: %s", suggest.Or(launch.Names()))
	}
	cfg, err := loadConfig(cmd)
	if err != nil {
		return err
	}
	client, err := launch.Find(args[0])
	if errors.Is(err, launch.ErrNotInstalled) {
		return exitError{exitNotInstalled, err}
	} else if err != nil {
		return exitError{exitUsage, err}
	}
	signals, release := launch.CatchSignals()
	defer release()
	a, err := app.Open(cfg, nil)
	if err != nil {
		return err
	}
	defer a.Close()
	// The terminal is the client's, so what a library logs goes to our file too.
	slog.SetDefault(a.Log)

	run := &launch.Run{App: a, Path: client.Path, Args: args[1:]}
	defer run.Close()
	plan, _ := run.Prepare(cmd.Context(), client.Recipe)
	notify(cmd.ErrOrStderr(), plan.Notices...)
	process := client.Command(plan)
	process.Stdin, process.Stdout, process.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
	code, err := launch.Supervise(process, signals)
	if err != nil {
		return exitError{exitCannotStart, err}
	}
	return exitError{code: code}
}
