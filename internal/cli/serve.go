package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"effort/internal/api"
	"effort/internal/app"
	"effort/internal/config"
	"effort/internal/level"
	"effort/internal/listen"
	"effort/internal/proxy"
)

// drainTime is how long the replies in flight get after a signal. A second signal ends it.
const drainTime = 30 * time.Second

var listenSetting = config.Define(config.Info{
	Key: "listen", Arg: "ADDR", Default: "127.0.0.1:8419",
	Help: "the loopback address that serve listens on; port 0 takes a free one",
}, config.Scalar(parseListen))

func init() { register(newServeCommand) }

func newServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the proxy and the decision API on loopback",
		Long: "Serve the proxy and the decision API on loopback, for clients that you point at it yourself.\n" +
			"It prints the address that it bound, answers GET /healthz, and stops on Ctrl-C or SIGTERM.",
		Example: `  effort serve --mode enforce
  effort serve --listen 127.0.0.1:0 --upstream openai=https://gateway.example.com`,
		Args: cobra.NoArgs,
		RunE: serve,
	}
	showSettings(cmd, listenSetting.Key, config.Mode.Key, config.Goal.Key, config.ShiftBudget.Key, config.InBand.Key, config.Upstream.Key)
	return cmd
}

// parseListen takes a missing host for loopback, never for every interface.
func parseListen(text string) (string, error) {
	address := strings.TrimSuffix(strings.TrimPrefix(text, "http://"), "/")
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return "", fmt.Errorf("cannot use %.80q: give a host and a port, such as 127.0.0.1:8419", text)
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

func serve(cmd *cobra.Command, _ []string) error {
	cfg, err := loadConfig(cmd)
	if err != nil {
		return err
	}
	listener, err := listenOnLoopback(listenSetting.Get(cfg))
	if err != nil {
		return err
	}
	defer listener.Close()
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)

	tuneCollector()
	stderr := cmd.ErrOrStderr()
	a, err := app.Open(cfg, app.NewLog(stderr))
	if err != nil {
		return err
	}
	if err := a.Store.Err(); err != nil {
		notify(stderr, storeNotice(err))
	}
	if bill, first := a.FirstEnforce(cmd.Context(), level.Unset); first {
		notify(stderr, bill.Text)
	}
	notify(stderr, trialNotices(cmd.Context(), a)...)
	server := listen.Start(listener, listen.Guard(serveHandler(a)), a.Log)
	fmt.Fprintf(cmd.OutOrStdout(), "listening on http://%s in %s mode\n", listener.Addr(), config.Mode.Get(cfg))

	select {
	case <-signals:
	case <-cmd.Context().Done():
	case err = <-server.Failed():
		err = fmt.Errorf("the server stopped: %w: start it again", err)
	}
	drain(server, signals)
	if closeErr := a.Close(); closeErr != nil {
		notify(stderr, fmt.Sprintf("some records were not saved: %v", closeErr))
	}
	return err
}

// tuneCollector suits a small heap that large bodies pass through, which by default is collected every other
// request. The limit takes the slack back when many arrive at once.
func tuneCollector() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(300)
		debug.SetMemoryLimit(384 << 20)
	}
}

func listenOnLoopback(address string) (net.Listener, error) {
	host, port, _ := net.SplitHostPort(address)
	if !listen.IsLoopback(host) {
		return nil, usageErrorf("%s is not a loopback address, and the server has no access control: use --listen 127.0.0.1:%s", address, port)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another port with --listen, or 0 for a free one", err)
	}
	return listener, nil
}

// serveHandler is the whole request path.
func serveHandler(a *app.App) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	decisions := &api.Server{Router: a.Router, Find: a.Store.Record, Flush: a.Store.Flush, Log: a.Log}
	decisions.Register(mux)
	// A slip in a call to the decision API gets its error, and does not travel on to a provider.
	mux.Handle("/v1/steps", decisions.Handler())
	mux.Handle("/v1/steps/", decisions.Handler())
	mux.Handle("/", proxy.New(a, proxy.Options{}))
	return mux
}

func drain(server *listen.Server, signals <-chan os.Signal) {
	ctx, cancel := context.WithTimeout(context.Background(), drainTime)
	defer cancel()
	go func() {
		select {
		case <-signals:
			cancel()
		case <-ctx.Done():
		}
	}()
	server.Stop(ctx)
}
