package cli

import (
	"context"
	"io"
	"net"
	"net/http"

	"github.com/spf13/cobra"

	"effort/internal/client/launch"
)

func newHookCommand() *cobra.Command {
	return &cobra.Command{
		Use:    launch.HookVerb + " SOCKET",
		Short:  "Answer a hook of a Codex that `effort run` started, which starts this itself",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE:   func(cmd *cobra.Command, args []string) error { return relayHook(cmd, args[0]) },
	}
}

func relayHook(cmd *cobra.Command, socket string) error {
	request, err := http.NewRequestWithContext(cmd.Context(), http.MethodPost, "http://localhost/", cmd.InOrStdin())
	if err != nil {
		return err
	}
	transport := http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	answer, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	_, err = io.Copy(cmd.OutOrStdout(), answer.Body)
	return err
}
