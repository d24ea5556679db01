package gateway

import (
	"cmp"
	"net/http"
	"strings"

	"effort/internal/app"
	"effort/internal/config"
	"effort/internal/door/api"
	"effort/internal/door/proxy"
	"effort/internal/wire/dialects"
)

// routes divides one user's requests among the decision API, the metrics and the proxy.
func routes(a *app.App, metrics, forward http.Handler) http.Handler {
	// What runs a command, reads a file or changes the settings is left out: those are for a client's own socket.
	decisions := &api.Server{Router: a.Router, Clients: a.Clients, Find: a.Store.Record, Flush: a.Store.Flush, Shared: a.Store.Shared(), Log: a.Log}
	mux := http.NewServeMux()
	decisions.Register(mux)
	// A slip in a call to the decision API gets its error, and does not travel on to a provider.
	mux.HandleFunc("/v1/steps", api.UnknownRoute)
	mux.HandleFunc("/v1/steps/", api.UnknownRoute)
	mux.Handle("GET /metrics", metrics)
	mux.HandleFunc(forwarded, func(w http.ResponseWriter, r *http.Request) {
		if !proxy.PicksUpstream(r) && isStray(a.Config(), r) {
			r.Pattern = ""
			api.UnknownRoute(w, r)
			return
		}
		forward.ServeHTTP(w, r)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isOpenAIConversation(r) {
			r.Pattern = forwarded
			forward.ServeHTTP(w, r)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// forwarded is the pattern of the requests that go to a provider.
const forwarded = "/"

// routeOf names one of our own routes by its pattern, and the rest by their provider. Named upstreams share one name.
func routeOf(r *http.Request) string {
	if r.Pattern != forwarded {
		return cmp.Or(r.Pattern, "none")
	}
	if proxy.PicksUpstream(r) {
		return "upstream"
	}
	if provider, _ := dialects.Find(r, nil); provider != nil {
		return provider.Name
	}
	return "none"
}

// isOpenAIConversation tells a call to OpenAI's Conversations API from one to the decision API, which shares its path.
func isOpenAIConversation(r *http.Request) bool {
	return strings.HasPrefix(r.URL.Path, "/v1/conversations/conv_") && r.Header.Get("Authorization") != ""
}

// isStray reports whether nothing ties a request to a provider, as with a browser's visit or a step posted to a
// mistyped path. An upstream of the user's own may need no login.
func isStray(cfg *config.Config, r *http.Request) bool {
	provider, dialect := dialects.Find(r, nil)
	return provider == nil ||
		dialect == nil && provider.Claims == nil && provider.Login(r) == "" && config.Upstream.Get(cfg)[provider.Name] == nil
}
