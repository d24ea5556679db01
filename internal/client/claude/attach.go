package claude

import (
	"encoding/json"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/client"
	"effort/internal/client/claude/habits"
	"effort/internal/client/habit"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/router/policy"
	"effort/internal/view/report"
)

func newAttachCommand(settings client.Settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:    "attach",
		Short:  "Serve the installed Claude Code plugin, which starts this itself, until the client exits",
		Hidden: true,
		Args:   cobra.NoArgs,
	}
	interactive := cmd.Flags().Bool("interactive", true, "whether the client has a terminal")
	cmd.RunE = func(*cobra.Command, []string) error { return attach(cmd, settings, *interactive) }
	return cmd
}

// attach prints one line of JSON for the mod. One with no socket leaves the session unrouted.
func attach(cmd *cobra.Command, settings client.Settings, interactive bool) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// Ctrl-C is the client's, and a write to a client that has gone must not skip the cleanup.
	signal.Ignore(os.Interrupt, syscall.SIGPIPE)
	parent := os.Getppid()
	greet := json.NewEncoder(cmd.OutOrStdout()).Encode

	undoProjectVariables(parent)
	if os.Getenv(proxiedVariable) != "" {
		return greet(modLaunch{})
	}
	// No event tells a mod of --effort.
	args := launch.ArgsOf(parent)
	in, err := settings(cmd)
	if err != nil {
		return greet(modLaunch{Notice: err.Error()})
	}
	in.Client = settingsVariables(args) // as `effort run` does, so that the two agree
	cfg, err := config.Load(in)
	if err != nil {
		return greet(modLaunch{Notice: err.Error()})
	}
	attended := interactive || inEditor(args)
	skipped := !attended && !config.Headless.Get(cfg)
	if skipped && config.Mode.Get(cfg) != policy.Enforce {
		return greet(modLaunch{})
	}
	a := app.Open(cfg, nil)
	a.Clients = habit.Set{habits.Habits}
	if skipped {
		// Nobody is there to be told. The note is saved first, because a short run may end soon after the greeting.
		noteUnrouted(ctx, a, "", "it was started with -p or by the Agent SDK",
			"set headless = true in the config, or start it with `effort run claude`")
		_ = a.Close()
		return greet(modLaunch{})
	}
	defer a.Close()
	run := &launch.Run{App: a, Args: args}
	defer run.Close()
	greeting, err := serveMod(run, attended)
	if err != nil {
		noteUnrouted(ctx, a, "", "effort could not open a socket for the plugin", "set TMPDIR to a short path on a local disk")
		return greet(modLaunch{Notice: err.Error()})
	}
	if err := a.Store.Err(); err != nil {
		greeting.Notice = strings.TrimSpace(greeting.Notice + "\n" + report.StoreNotice(err))
	}
	if err := greet(greeting); err != nil {
		return err
	}
	launch.AwaitExit(ctx, parent)
	return nil
}
