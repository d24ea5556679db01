package proxy

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"effort/internal/config"
	"effort/internal/door/proxy/editlog"
	"effort/internal/support/spelling"
	"effort/internal/wire/openai"
)

// NamedPath and a name start the base URL of a client whose requests go to the upstream of that name.
const NamedPath = "/upstream/"

// named is an upstream that the user has given a name of their own. The zero value stands for a provider's.
type named struct {
	name string
	url  *url.URL
}

// PicksUpstream reports whether a request's path asks for an upstream by name, be it a known one or not.
func PicksUpstream(r *http.Request) bool {
	first, _ := cutSegment(r.URL.EscapedPath())
	return strings.EqualFold("/"+first+"/", NamedPath)
}

// pickUpstream returns the upstream that a request names, and the request as if its path had named none.
// A slip in the name is refused, since the request's key would otherwise reach a provider.
func pickUpstream(cfg *config.Config, r *http.Request) (named, *http.Request, *refusal) {
	first, rest := cutSegment(r.URL.EscapedPath())
	if !PicksUpstream(r) {
		if name, address := config.NamedUpstream(cfg, first); address != nil {
			if _, isCall := openai.Endpoint(rest); isCall {
				return named{}, r, &refusal{http.StatusNotFound, fmt.Sprintf("to reach the upstream %s, end the base URL in %s%s/v1", name, NamedPath, name)}
			}
		}
		return named{}, r, nil
	}
	typed, rest := cutSegment(rest)
	bare := r.Clone(r.Context())
	bare.URL.RawPath = rest
	// It comes from EscapedPath, so it is well formed.
	bare.URL.Path, _ = url.PathUnescape(rest)
	name, address := config.NamedUpstream(cfg, typed)
	if address == nil {
		next := "start effort with --upstream NAME=URL"
		if names := config.UpstreamNames(cfg); len(names) > 0 {
			next = spelling.Instead(typed, names)
		}
		return named{}, bare, &refusal{http.StatusNotFound, fmt.Sprintf("effort has no upstream named %.40q: %s", typed, next)}
	}
	return named{name, address}, bare, nil
}

// cutSegment returns a path's first segment, and the rest with one leading slash.
func cutSegment(path string) (first, rest string) {
	first, rest, _ = strings.Cut(strings.TrimLeft(path, "/"), "/")
	return first, "/" + strings.TrimLeft(rest, "/")
}

var holdsVersion = regexp.MustCompile(version + `(/|$)`)

// path returns where the upstream serves a request. A URL with a version in it is a base URL, and stands for /v1.
func (n named) path(r *http.Request) string {
	base, path := n.url.EscapedPath(), r.URL.EscapedPath()
	switch endpoint, versioned := openai.Endpoint(path); {
	case !versioned:
		return strings.TrimSuffix(base, "/v1") + path
	case holdsVersion.MatchString(base):
		return base + endpoint
	default:
		return base + "/v1" + endpoint
	}
}

// conversation keeps a client's conversation on this upstream apart from the same one on another.
func (n named) conversation(id string) string {
	if n.name == "" || id == "" {
		return id
	}
	return id + "@" + n.name
}

// editLog returns an upstream's own edit log: an edit that one host took, another may refuse.
func (p *Proxy) editLog(n named) *editlog.Log {
	found, ok := p.editLogs.Load(n.name)
	if !ok {
		found, _ = p.editLogs.LoadOrStore(n.name, editlog.New(p.store, n.name))
	}
	return found.(*editlog.Log)
}

// anchorRedirect makes a named upstream's redirect absolute. A client would resolve it against the proxy,
// lose the name, and so send its key to a provider.
func (x *exchange) anchorRedirect(response *http.Response) error {
	if x.named.name == "" || response.Header.Get("Location") == "" {
		return nil
	}
	location, err := x.target.Parse(response.Header.Get("Location"))
	if response.Header.Del("Location"); err == nil {
		response.Header.Set("Location", location.String())
	}
	return nil
}
