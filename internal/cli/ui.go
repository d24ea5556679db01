package cli

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"effort/internal/config"
	"effort/internal/door/listen"
	"effort/internal/measure/audit"
	"effort/internal/support/logs"
	"effort/internal/view/web"
)

func newUICommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Serve a local page of spend, levels, conversations and the trial",
		Long: "Serve the dashboard on loopback until Ctrl-C, and print its address.\n" +
			"The address holds a new secret each time, which keeps this machine's other users from your prompts.",
		Example: "  effort ui\n  effort ui --port 8420",
		Args:    cobra.NoArgs,
	}
	port := cmd.Flags().Uint16("port", 0, "the `PORT` to listen on; 0 takes a free one")
	cmd.RunE = func(*cobra.Command, []string) error { return serveDashboard(cmd, *port) }
	return cmd
}

// serveDashboard opens no browser, because a command's arguments would show the secret to other users.
func serveDashboard(cmd *cobra.Command, port uint16) error {
	cfg, err := loadConfig(cmd)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return fmt.Errorf("%w: choose another with --port, or leave it out for a free one", err)
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dashboard := &web.Dashboard{Config: cfg, Store: inspectStore(cmd, cfg), Token: rand.Text(), Now: time.Now}
	defer dashboard.Store.Close()
	// A gateway's user has their past conversations on their own machine.
	if config.User.Get(cfg) == "" {
		dashboard.Audit = func(cfg *config.Config) (audit.Audit, error) {
			in, _, err := auditFlags{}.input(invocation{cmd, cfg}, nil)
			if err != nil {
				return audit.Audit{}, err
			}
			return audit.Run(ctx, in)
		}
	}
	server := listen.Start(listener, dashboard.Handler(), logs.Text(cmd.ErrOrStderr()))
	defer server.Stop(ctx)

	fmt.Fprintf(cmd.OutOrStdout(), "http://%s/%s/\n", listener.Addr(), dashboard.Token)
	notify(cmd.ErrOrStderr(), "open that address in a browser; Ctrl-C stops the dashboard")
	select {
	case <-ctx.Done():
		return nil
	case err := <-server.Failed():
		stop()
		return fmt.Errorf("the dashboard stopped: %w: start it again", err)
	}
}
