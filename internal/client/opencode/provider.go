package opencode

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"effort/internal/client/launch"
	"effort/internal/client/opencode/habits"
	"effort/internal/config"
	"effort/internal/door/proxy"
	"effort/internal/router"
	"effort/internal/router/step"
)

// provider is one of opencode's providers that the proxy can stand in front of.
type provider struct {
	// id is opencode's name for it, and upstream our name for the maker of its API.
	id, upstream string
	// variable moves it in opencode 1, unless the config has a base URL. A base URL ends in root.
	variable, root string
	// compatible marks another host of OpenAI's API, and stock is its base URL where opencode knows one.
	compatible bool
	stock      string
}

var knownProviders = []provider{
	{id: "anthropic", upstream: "anthropic", variable: "ANTHROPIC_BASE_URL", root: "/v1"},
	{id: "openai", upstream: "openai", variable: "OPENAI_BASE_URL", root: "/v1"},
	{id: "google", upstream: "gemini", root: "/v1beta"},
	{id: "openrouter", upstream: "openai", root: "/v1", compatible: true, stock: "https://openrouter.ai/api/v1"},
	{id: "ollama", upstream: "openai", root: "/v1", compatible: true},
}

// provider says how a provider is routed, or why it is not.
func (c localConfig) provider(id string) (provider, error) {
	p := provider{id: id, upstream: "openai", root: "/v1", compatible: true}
	if i := slices.IndexFunc(knownProviders, func(known provider) bool { return known.id == id }); i >= 0 {
		p = knownProviders[i]
	} else if !c.isCompatible(id) {
		return p, launch.Decline("effort does not support it: choose a model from anthropic, openai, google, openrouter, ollama or an openai-compatible provider of your own")
	}
	if p.compatible && c.upstreams[p.upstream] != nil {
		return p, launch.Decline("the openai upstream would receive its requests and its key: give that URL to opencode as the baseURL of openai instead")
	}
	return p, nil
}

func unroutedProvider(id string, why error) string {
	return fmt.Sprintf("opencode's provider %q runs unrouted: %v", id, why)
}

// countUnroutedProvider shows a conversation on such a provider in status and doctor.
func countUnroutedProvider(ctx context.Context, run *launch.Run, conversation, id string, why error) {
	cause, fix, _ := strings.Cut(why.Error(), ": ")
	run.CountUnrouted(ctx, router.Unrouted{
		Conversation: conversation, Client: habits.Habits.Name, Cause: fmt.Sprintf("it uses the provider %q, and %s", id, cause), Fix: fix,
	})
}

// handler returns a proxy in front of the provider, or of the given base URL. opencode is given its bare origin,
// since with "/v1" in the base URL opencode 1 sends a ChatGPT login straight to chatgpt.com.
func (p provider) handler(run *launch.Run, address string, annotate func(*step.Step), version1 bool) (http.Handler, error) {
	base, err := launch.ParseBase("base URL for "+p.id, address)
	if err != nil {
		return nil, err
	}
	if base == nil && p.compatible {
		return nil, launch.Decline("effort does not know its address: give it a baseURL in opencode.json")
	}
	root := p.root
	if base != nil && config.Upstream.Get(run.App.Config())[p.upstream] == nil && p.upstream != "openai" {
		if root, err = p.rootOf(base); err != nil {
			return nil, err
		}
	}
	// Whatever API a request is taken for, its key belongs to this host.
	bases := map[string]*url.URL{"anthropic": base, "openai": base, "gemini": base}
	own := run.Proxy(proxy.Options{Bases: bases, Annotate: annotate})
	stock := run.Proxy(proxy.Options{Annotate: annotate})
	topLevel := run.Proxy(proxy.Options{Bases: bases, Annotate: func(st *step.Step) {
		annotate(st)
		st.Wire.InBand = new(false)
	}})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case p.id == "openai" && version1 && goesToChatGPT(r, base):
			stock.ServeHTTP(w, withRoot(r, "/backend-api/codex"))
		case p.id == "openai" && !version1 && hasSignedToken(r) && r.Header.Get(chatGPTAccount) == "":
			// "Sign in with ChatGPT" uses the API's own host, and opencode sends it no change in-band.
			topLevel.ServeHTTP(w, withRoot(r, root))
		case strings.HasPrefix(r.URL.Path, root+"/"):
			own.ServeHTTP(w, r)
		default:
			own.ServeHTTP(w, withRoot(r, root))
		}
	}), nil
}

const chatGPTAccount = "Chatgpt-Account-Id"

func hasSignedToken(r *http.Request) bool {
	return strings.HasPrefix(r.Header.Get("Authorization"), "Bearer eyJ")
}

// rootOf returns the API version that ends a base URL. The proxy needs it in a path to recognise a model call.
func (p provider) rootOf(base *url.URL) (string, error) {
	path := strings.TrimRight(base.Path, "/")
	if root := path[max(0, strings.LastIndexByte(path, '/')):]; slices.Contains([]string{p.root, "/v1"}, root) {
		return root, nil
	}
	return "", launch.Decline("its base URL for %s does not end in %s: give one that does to route it", p.id, p.root)
}

// goesToChatGPT reports whether opencode 1, left alone, would have sent the request to chatgpt.com.
func goesToChatGPT(r *http.Request, base *url.URL) bool {
	hasAccount := r.Header.Get(chatGPTAccount) != ""
	if base != nil {
		return hasAccount && strings.HasSuffix(strings.TrimRight(base.Path, "/"), "/v1")
	}
	return hasAccount || hasSignedToken(r)
}

func withRoot(r *http.Request, root string) *http.Request {
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = root+r.URL.Path, root+r.URL.EscapedPath()
	return r
}
