package cli

import (
	"encoding/json"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/router/policy"
)

func newAttachCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:    "attach",
		Short:  "Serve the installed Claude Code plugin, which starts this itself, until the client exits",
		Hidden: true,
		Args:   cobra.NoArgs,
	}
	interactive := cmd.Flags().Bool("interactive", true, "whether the client has a terminal")
	cmd.RunE = func(*cobra.Command, []string) error { return attach(cmd, *interactive) }
	return cmd
}

// loadAttachedConfig reads the client's settings as `effort run` does, so that the two agree.
func loadAttachedConfig(cmd *cobra.Command, args []string) (*config.Config, error) {
	in, err := configInput(cmd)
	if err != nil {
		return nil, err
	}
	in.Client = launch.ClaudeVariables(args)
	return config.Load(in)
}

// attach prints one line of JSON for the mod. One with no socket leaves the session unrouted.
func attach(cmd *cobra.Command, interactive bool) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// Ctrl-C is the client's, and a write to a client that has gone must not skip the cleanup.
	signal.Ignore(os.Interrupt, syscall.SIGPIPE)
	client := os.Getppid()
	greet := json.NewEncoder(cmd.OutOrStdout()).Encode

	launch.UndoProjectVariables(client)
	if os.Getenv(launch.ProxiedVariable) != "" {
		return greet(launch.ClaudeLaunch{})
	}
	args := launch.ArgsOf(client)
	cfg, err := loadAttachedConfig(cmd, args)
	if err != nil {
		return greet(launch.ClaudeLaunch{Notice: err.Error()})
	}
	attended := interactive || launch.ClaudeInEditor(args)
	skipped := !attended && !config.Headless.Get(cfg)
	if skipped && config.Mode.Get(cfg) != policy.Enforce {
		return greet(launch.ClaudeLaunch{})
	}
	a, err := app.Open(cfg, nil)
	if err != nil {
		return greet(launch.ClaudeLaunch{Notice: err.Error()})
	}
	if skipped {
		// Nobody is there to be told. The note is saved first, because a short run may end soon after the greeting.
		launch.NoteClaudeUnrouted(ctx, a, "", "it was started with -p or by the Agent SDK",
			"set headless = true in the config, or start it with `effort run claude`")
		_ = a.Close()
		return greet(launch.ClaudeLaunch{})
	}
	defer a.Close()
	run := &launch.Run{App: a, Args: args}
	defer run.Close()
	greeting, err := launch.ServeClaude(run, attended)
	if err != nil {
		launch.NoteClaudeUnrouted(ctx, a, "", "effort could not open a socket for the plugin", "set TMPDIR to a short path on a local disk")
		return greet(launch.ClaudeLaunch{Notice: err.Error()})
	}
	if err := a.Store.Err(); err != nil {
		greeting.Notice = strings.TrimSpace(greeting.Notice + "\n" + storeNotice(err))
	}
	if err := greet(greeting); err != nil {
		return err
	}
	launch.AwaitExit(ctx, client)
	return nil
}
