package cli

import (
	"encoding/json"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/config"
	"effort/internal/launch"
)

func init() { register(newAttachCommand) }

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

// attach prints one line of JSON for the mod. One with no socket leaves the session unrouted.
func attach(cmd *cobra.Command, interactive bool) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// Ctrl-C is the client's, and a write to a client that has gone must not skip the cleanup.
	signal.Ignore(os.Interrupt, syscall.SIGPIPE)
	client := os.Getppid()
	greet := json.NewEncoder(cmd.OutOrStdout()).Encode

	cfg, err := loadConfig(cmd)
	if err != nil {
		return greet(launch.ClaudeLaunch{Notice: err.Error()})
	}
	if !interactive && !config.Headless.Get(cfg) || os.Getenv(launch.ProxiedVariable) != "" {
		return greet(launch.ClaudeLaunch{})
	}
	a, err := app.Open(cfg, nil)
	if err != nil {
		return greet(launch.ClaudeLaunch{Notice: err.Error()})
	}
	defer a.Close()
	run := &launch.Run{App: a, Args: launch.ArgsOf(client)}
	defer run.Close()
	greeting, err := launch.ServeClaude(run, interactive)
	if err != nil {
		return greet(launch.ClaudeLaunch{Notice: err.Error()})
	}
	notices := cfg.Warnings
	if err := a.Store.Err(); err != nil {
		notices = append(notices, storeNotice(err))
	}
	greeting.Notice = strings.Join(notices, "\n")
	if err := greet(greeting); err != nil {
		return err
	}
	launch.AwaitExit(ctx, client)
	return nil
}
