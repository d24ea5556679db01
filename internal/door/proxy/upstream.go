package proxy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"effort/internal/config"
	"effort/internal/wire"
)

// version is a path segment such as /v1, /v4 or /v1beta. In an upstream's URL it takes the place of /v1.
const version = `/v[0-9]+(alpha|beta)?[0-9]*`

// Google and DeepInfra put "/openai" behind the version.
var endsInVersion = regexp.MustCompile(version + `(/openai)?$`)

// target returns where a request goes. Its host never comes from the request.
func (p *Proxy) target(cfg *config.Config, provider *wire.Provider, picked named, r *http.Request) *url.URL {
	location := provider.Locate(r)
	var target url.URL
	var root string
	switch upstream, base := config.Upstream.Get(cfg)[provider.Name], p.options.Bases[provider.Name]; {
	case picked.url != nil:
		target, location.Path = *picked.url, picked.path(r)
	case upstream != nil && location.Root == "/v1" && endsInVersion.MatchString(upstream.Path):
		target, root = *upstream, upstream.EscapedPath()
	case upstream != nil:
		target, root = *upstream, withoutRoot(provider, upstream)+location.Root
	case base != nil && location.Root != "":
		target, root = *base, strings.TrimRight(base.EscapedPath(), "/")
	case base != nil:
		target, root = *base, withoutRoot(provider, base)
	default:
		target.Scheme, target.Host, _ = strings.Cut(location.Origin, "://")
		root = location.Root
	}
	target.RawPath, target.RawQuery = root+location.Path, r.URL.RawQuery
	// Both parts come from EscapedPath, so they are well formed.
	target.Path, _ = url.PathUnescape(target.RawPath)
	return &target
}

// withoutRoot returns a URL's path without a final "/v1" or the like, which the request brings itself.
func withoutRoot(provider *wire.Provider, u *url.URL) string {
	path := strings.TrimRight(u.EscapedPath(), "/")
	for _, root := range provider.Roots {
		path = strings.TrimSuffix(path, root)
	}
	return path
}

// account names the upstream and the login. Four bytes of a hash tell a user's logins apart, and are
// far too few to recover a key from.
func (x *exchange) account() string {
	digest := sha256.Sum256([]byte(x.provider.Login(x.in)))
	return fmt.Sprintf("%s/%x", cmp.Or(x.named.name, x.target.Host), digest[:4])
}

func asksForBypass(header http.Header) bool {
	is := func(name, value string) bool { return strings.EqualFold(strings.TrimSpace(header.Get(name)), value) }
	return is("X-Effort-Bypass", "true") || is("X-Headroom-Bypass", "true") || is("X-Headroom-Mode", "passthrough")
}

// stripOurs removes the headers that speak to the proxy.
func stripOurs(header http.Header) {
	for name := range header {
		if strings.HasPrefix(name, "X-Effort-") || strings.HasPrefix(name, "X-Headroom-") {
			delete(header, name)
		}
	}
}
