package launch

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"effort/internal/door/proxy"
)

// Proxy returns a proxy for the run's client. Recipes build theirs here alone.
func (r *Run) Proxy(options proxy.Options) http.Handler {
	options.Clients = r.App.Clients
	return proxy.New(r.App.Router, r.App.Store, r.App.Config, options)
}

// ParseBase reads a client's own base URL. It returns nil for none, and never repeats the text, which may hold a key.
func ParseBase(setting, address string) (*url.URL, error) {
	if address == "" {
		return nil, nil
	}
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || base.User != nil || base.RawQuery != "" {
		return nil, Decline("its %s is not a plain http or https URL: give one with no login and no query", setting)
	}
	return base, nil
}

// BypassProxyForLoopback keeps the user's HTTP proxy from being asked for our loopback port.
func BypassProxyForLoopback(getenv func(string) string) []string {
	const loopback = "127.0.0.1"
	isSet := func(name string) bool { return getenv(name) != "" || getenv(strings.ToLower(name)) != "" }
	if !slices.ContainsFunc([]string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"}, isSet) {
		return nil
	}
	var env []string
	// Programs differ in which spelling they read first.
	for _, name := range []string{"NO_PROXY", "no_proxy"} {
		hosts := cmp.Or(getenv(name), getenv("NO_PROXY"), getenv("no_proxy"))
		if hosts != "*" {
			hosts = strings.TrimPrefix(hosts+","+loopback, ",")
		}
		env = append(env, name+"="+hosts)
	}
	return env
}
