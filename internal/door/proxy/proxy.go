// Package proxy is the door for clients that take a base URL. It forwards every request, and routes those
// that are model calls in a dialect of package wire.
package proxy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"effort/internal/client/habit"
	"effort/internal/config"
	"effort/internal/router"
	"effort/internal/router/step"
	"effort/internal/store"
	"effort/internal/wire"
	"effort/internal/wire/dialects"
	"effort/internal/wire/responses"
)

// Options adjust a proxy. The zero value is ready.
type Options struct {
	// Clients holds the habits of the clients that the proxy should know.
	Clients habit.Set
	// Bases holds, by provider, the base URL that the client had before it was pointed at the proxy.
	// The upstream setting wins over it.
	Bases map[string]*url.URL
	// Annotate adds what only the client's launcher knows to each step.
	Annotate func(*step.Step)
	// Transport reaches the upstreams. Nil means the network, through HTTPS_PROXY where that is set.
	Transport http.RoundTripper
	// Stall is how long a client may pause while it sends a body. Zero means 15 seconds.
	Stall time.Duration
}

// Proxy is an http.Handler for every path.
type Proxy struct {
	router  *router.Router
	store   *store.Store
	config  func() *config.Config
	options Options
	memo    *wire.Memo
	memory  *semaphore.Weighted
	// editLogs holds a *editlog.Log for each named upstream, and under the empty name that of the providers.
	editLogs sync.Map
	// unreadable holds the hosts that have answered in a coding which the proxy cannot read.
	unreadable sync.Map
	// closing ends at CloseSockets.
	closing      context.Context
	closeSockets context.CancelFunc
}

// New returns a proxy that keeps its edits in a store and logs to the router's log. It calls settings for each
// request, so that a reload takes effect.
func New(r *router.Router, s *store.Store, settings func() *config.Config, options Options) *Proxy {
	options.Stall = cmp.Or(options.Stall, defaultStall)
	if options.Transport == nil {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		// Otherwise it would ask for gzip on the client's behalf.
		transport.DisableCompression = true
		transport.MaxIdleConnsPerHost = transport.MaxIdleConns
		options.Transport = transport
	}
	p := &Proxy{router: r, store: s, config: settings, options: options, memo: wire.NewMemo(), memory: semaphore.NewWeighted(largeBodies)}
	p.closing, p.closeSockets = context.WithCancel(context.Background())
	return p
}

// For returns a proxy for another user. The two share the upstream connections, the limit on memory and
// CloseSockets, and nothing that either learns from a request.
func (p *Proxy) For(r *router.Router, s *store.Store, settings func() *config.Config) *Proxy {
	other := New(r, s, settings, p.options)
	other.memory, other.closing, other.closeSockets = p.memory, p.closing, p.closeSockets
	return other
}

// ServeHTTP is the whole request path.
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	cfg := p.config()
	upstream, r, refused := pickUpstream(cfg, r)
	provider, dialect := dialects.Find(r, p.options.Clients)
	if provider == nil {
		http.NotFound(w, r)
		return
	}
	x := &exchange{
		proxy: p, config: cfg, w: w, in: r, ctx: context.WithoutCancel(r.Context()),
		provider: provider, dialect: dialect, named: upstream, target: p.target(cfg, provider, upstream, r),
	}
	_, hasSocket := dialect.(responses.Dialect)
	switch {
	case refused != nil:
		x.refuse(refused)
	case hasSocket && upgrades(r):
		x.serveSocket()
	case dialect != nil && r.Method == http.MethodPost:
		x.serveModelCall()
	default:
		x.forward(p.options.Transport)
	}
}

func upgrades(r *http.Request) bool { return strings.EqualFold(r.Header.Get("Upgrade"), "websocket") }

// forward relays the request and its reply. A reply that breaks off aborts the client's connection.
func (x *exchange) forward(transport http.RoundTripper) {
	// A nil value keeps the server from adding a header that the upstream did not send.
	x.w.Header()["Content-Type"], x.w.Header()["Date"] = nil, nil
	relay := httputil.ReverseProxy{
		Rewrite:        x.rewrite,
		Transport:      transport,
		ModifyResponse: x.anchorRedirect,
		ErrorHandler:   x.unreachable,
		ErrorLog:       slog.NewLogLogger(x.proxy.router.Log.Handler(), slog.LevelWarn),
	}
	relay.ServeHTTP(x.w, x.in)
}

func (x *exchange) rewrite(r *httputil.ProxyRequest) {
	r.Out.URL, r.Out.Host = x.target, ""
	// ReverseProxy drops these, but they are the client's to send.
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, ok := r.In.Header[name]; ok {
			r.Out.Header[name] = values
		}
	}
	stripOurs(r.Out.Header)
}

func (x *exchange) unreachable(_ http.ResponseWriter, _ *http.Request, err error) {
	if x.in.Context().Err() != nil {
		// The client has left, which is no fault.
		return
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		// The URL's query may hold a key.
		err = failed.Err
	}
	x.outcome.Status = http.StatusBadGateway
	x.refuse(&refusal{http.StatusBadGateway, fmt.Sprintf("effort could not reach %s: %v: check the network and the upstream setting", x.target.Host, err)})
}

// refusal is an answer of our own. Its message names a next step.
type refusal struct {
	status  int
	message string
}

func (x *exchange) refuse(r *refusal) {
	x.proxy.router.Log.Debug("request refused", "status", r.status, "reason", r.message)
	x.w.Header().Set("Content-Type", "application/json")
	x.w.WriteHeader(r.status)
	_ = json.NewEncoder(x.w).Encode(x.provider.Error(r.status, r.message))
}
