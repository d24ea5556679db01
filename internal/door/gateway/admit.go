package gateway

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"effort/internal/config"
)

const (
	// TokenHeader carries a token beside the provider's own credential.
	TokenHeader = "X-Effort-Token"
	// TokenPath and a token start the base URL of a client that cannot add a header.
	TokenPath = "/t/"
)

// takeToken returns a request's token, and the request as if it had come straight from the client without one.
func takeToken(r *http.Request) (token string, bare *http.Request) {
	bare = r.Clone(r.Context())
	var inPath string
	if rest, found := strings.CutPrefix(r.URL.EscapedPath(), TokenPath); found {
		inPath, rest, _ = strings.Cut(rest, "/")
		// A base URL that ends in a slash would otherwise be redirected, to a path without the token.
		bare.URL.RawPath = "/" + strings.TrimLeft(rest, "/")
		// It comes from EscapedPath, so it is well formed.
		bare.URL.Path, _ = url.PathUnescape(bare.URL.RawPath)
		bare.RequestURI = bare.URL.RequestURI()
	}
	holdsPath := func(value string) bool { return strings.Contains(value, TokenPath+config.TokenPrefix) }
	// A load balancer's headers describe the team's network, and some repeat the path.
	maps.DeleteFunc(bare.Header, func(name string, values []string) bool {
		return name == TokenHeader || name == "Forwarded" || name == "X-Real-Ip" || strings.HasPrefix(name, "X-Forwarded-") ||
			slices.ContainsFunc(values, holdsPath)
	})
	return cmp.Or(strings.TrimSpace(r.Header.Get(TokenHeader)), inPath), bare
}

// admit returns whose request this is, or why it is refused.
func (g *Gateway) admit(r *http.Request) (_ *user, bare *http.Request, refusal string) {
	if !g.Team() {
		return g.users[""], r, ""
	}
	token, bare := takeToken(r)
	name, found := config.UserOf(g.grants, token)
	switch {
	case token == "":
		return nil, bare, "this effort gateway needs an access token: send it as " + TokenHeader + ", or start the path with " + TokenPath + "TOKEN"
	case !found:
		return nil, bare, "this effort gateway does not know that access token: ask whoever runs it for a new one"
	case strings.Contains(bare.RequestURI, token):
		return nil, bare, "the access token would reach the provider: put " + TokenPath + "TOKEN first in the path, and nowhere else"
	}
	return g.users[name], bare, ""
}
