package cli

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/client/known"
	"effort/internal/config"
	"effort/internal/door/gateway"
	"effort/internal/door/listen"
	"effort/internal/router/level"
	"effort/internal/support/logs"
	"effort/internal/view/report"
)

func newServeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Serve the proxy and the decision API, for yourself or a team",
		Long: "Serve the proxy and the decision API, for clients that you point at it yourself. With access tokens it is a team's gateway.\n" +
			"It prints the address that it bound, answers GET /healthz, /readyz and /metrics, and stops on Ctrl-C or SIGTERM.",
		Example: `  effort serve --mode enforce
  effort serve --listen 127.0.0.1:0 --upstream openai=https://gateway.example.com
  effort serve --upstream ollama=http://127.0.0.1:11434/v1    for clients at /upstream/ollama/v1
  effort serve --listen 0.0.0.0:8419 --store postgres://effort@db/effort    with [tokens] in the config`,
		Args: cobra.NoArgs,
		// A replica that passed over its store would start on a file of its own, and lose the others' edits.
		Annotations: map[string]string{trustedSettings: config.Store.Key},
		RunE:        serve,
	}
}

// serving is one run of serve.
type serving struct {
	cmd     *cobra.Command
	config  *config.Config
	log     *slog.Logger
	asJSON  bool
	signals chan os.Signal
}

func serve(cmd *cobra.Command, _ []string) error {
	cfg, err := loadConfig(cmd)
	if err != nil {
		return err
	}
	listener, scheme, err := openListener(cfg)
	if err != nil {
		return err
	}
	defer listener.Close()
	s := &serving{cmd: cmd, config: cfg, log: logs.Text(cmd.ErrOrStderr()), signals: make(chan os.Signal, 2)}
	if format := config.LogFormat.Get(cfg); format == "json" || format == "auto" && len(config.Tokens.Get(cfg)) > 0 {
		s.log, s.asJSON = logs.JSON(cmd.ErrOrStderr()), true
	}
	signal.Notify(s.signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(s.signals)

	tuneCollector()
	g := gateway.Open(cfg, s.log, known.Habits())
	if a := g.Sole(); a != nil {
		s.greet(a)
	}
	if scheme == "http" && !isLoopbackAddress(config.Listen.Get(cfg)) {
		s.say("tokens, keys and prompts arrive unencrypted: set tls_cert and tls_key, unless a load balancer on a private network ends TLS")
	}
	server := listen.Start(listener, g, s.log)
	fmt.Fprintf(cmd.OutOrStdout(), "listening on %s://%s in %s mode\n", scheme, listener.Addr(), config.Mode.Get(cfg))

	select {
	case <-s.signals:
	case <-cmd.Context().Done():
	case err = <-server.Failed():
		err = fmt.Errorf("the server stopped: %w: start it again", err)
	}
	s.drain(server, g)
	if closeErr := g.Close(); closeErr != nil {
		s.say(fmt.Sprintf("some records were not saved: %v", closeErr))
	}
	return err
}

// say tells whoever runs the server, in the form of the log.
func (s *serving) say(messages ...string) {
	if !s.asJSON {
		notify(s.cmd.ErrOrStderr(), messages...)
		return
	}
	for _, message := range messages {
		s.log.Warn(message)
	}
}

// greet gives the notices that are for a user who runs the server for themselves.
func (s *serving) greet(a *app.App) {
	if err := a.Store.Err(); err != nil {
		s.say(report.StoreNotice(err))
	}
	if bill, first := billNotice(s.cmd.Context(), a.Config(), a.Store, level.Unset); first {
		s.say(bill.Text)
	}
	s.say(trialNotices(s.cmd.Context(), a.Config(), a.Store)...)
}

// tuneCollector suits a small heap that large bodies pass through, which by default is collected every other
// request. The limit takes the slack back when many arrive at once.
func tuneCollector() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(300)
		debug.SetMemoryLimit(384 << 20)
	}
}

func isLoopbackAddress(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return listen.IsLoopback(host)
}

func openListener(cfg *config.Config) (_ net.Listener, scheme string, err error) {
	address := config.Listen.Get(cfg)
	if !isLoopbackAddress(address) && len(config.Tokens.Get(cfg)) == 0 {
		_, port, _ := net.SplitHostPort(address)
		return nil, "", usageErrorf("%s is not a loopback address, and there are no access tokens: make one with `effort token NAME`, or use --listen 127.0.0.1:%s", address, port)
	}
	var secure *tls.Config
	if cert, key := config.TLSCert.Get(cfg), config.TLSKey.Get(cfg); cert+key != "" {
		pair, err := tls.LoadX509KeyPair(cert, key)
		if err != nil {
			return nil, "", usageErrorf("cannot use the certificate: %w: set both tls_cert and tls_key to PEM files", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, "", fmt.Errorf("%w: choose another port with --listen, or 0 for a free one", err)
	}
	if secure != nil {
		return tls.NewListener(listener, secure), "https", nil
	}
	return listener, "http", nil
}

// drain lets the load balancer notice, and then lets the replies in flight finish. A second signal ends both.
func (s *serving) drain(server *listen.Server, g *gateway.Gateway) {
	hurried, hurry := context.WithCancel(context.Background())
	defer hurry()
	go func() {
		select {
		case <-s.signals:
			hurry()
		case <-hurried.Done():
		}
	}()
	g.Leave()
	if g.Team() {
		s.say("shutting down")
		select {
		case <-time.After(config.DrainDelay.Get(s.config)):
		case <-hurried.Done():
		}
	}
	ctx, cancel := context.WithTimeout(hurried, config.DrainTime.Get(s.config))
	defer cancel()
	defer time.AfterFunc(time.Second, func() { s.say("waiting for replies to finish; a second signal cuts them off") }).Stop()
	g.CloseSockets()
	server.Drain(ctx)
}
