package cli

import (
	"cmp"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"effort/internal/config"
)

var (
	listenSetting = config.Define(config.Info{
		Key: "listen", Arg: "ADDR", Default: "127.0.0.1:8419",
		Help: "the address that serve listens on; port 0 takes a free one, and off loopback it needs tokens",
	}, config.Scalar(parseListen))

	tlsCert = config.Define(config.Info{
		Key: "tls_cert", Arg: "PATH",
		Help: "a PEM file with the certificate chain, for serve to speak HTTPS",
	}, config.Path)

	tlsKey = config.Define(config.Info{
		Key: "tls_key", Arg: "PATH",
		Help: "a PEM file with the key of tls_cert",
	}, config.Path)

	logFormat = config.Define(config.Info{
		Key: "log_format", Arg: "FORMAT", Default: "auto",
		Help: "how serve logs to standard error: text, json, or auto for json when there are tokens",
	}, config.OneOf("auto", "text", "json"))

	drainDelay = config.Define(config.Info{
		Key: "drain_delay", Arg: "TIME", Default: "5s",
		Help: "how long a gateway with tokens takes new requests after a signal, while the load balancer sees /readyz fail",
	}, readWait)

	drainTime = config.Define(config.Info{
		Key: "drain_time", Arg: "TIME", Default: "10m",
		Help: "how long serve lets replies in flight finish after a signal; a second signal ends it",
	}, readWait)
)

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

var readWait = config.Duration("a time with its unit, such as 30s or 5m", func(d time.Duration) bool { return d >= 0 })
