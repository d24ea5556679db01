// Package gateway is the request path of `effort serve`: it admits a request, and hands it to its user's own app.
//
// Each user has an app, a store, a proxy and a decision API of their own. Nothing below this package knows that
// there are others, so no lookup or cache can mix two users up.
package gateway

import (
	"io"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"

	"effort/internal/app"
	"effort/internal/client/habit"
	"effort/internal/config"
	"effort/internal/door/listen"
	"effort/internal/door/proxy"
	"effort/internal/store"
)

// Gateway is an http.Handler for every path.
type Gateway struct {
	http.Handler

	log     *slog.Logger
	grants  []config.Grant
	clients habit.Set
	// users never changes after Open. Without tokens its one key is empty.
	users   map[string]*user
	meters  *meters
	leaving atomic.Bool
	// proxy is the first user's. The others share its connections and its memory limit.
	proxy *proxy.Proxy
}

type user struct {
	app    *app.App
	routes http.Handler
}

// Open returns the gateway for a config. The caller must Close the gateway, or queued records are lost.
func Open(cfg *config.Config, log *slog.Logger, clients habit.Set) *Gateway {
	g := &Gateway{log: log, clients: clients, grants: config.Tokens.Get(cfg), users: map[string]*user{}}
	g.meters = newMeters(g)
	if !g.Team() {
		g.add("", app.Open(cfg, log))
		g.Handler = listen.Guard(http.HandlerFunc(g.serve))
		return g
	}
	pool := new(store.Pool)
	for _, name := range config.Users(cfg) {
		g.add(name, app.OpenFor(name, pool, cfg, log.With("user", name)))
	}
	g.Handler = listen.GuardOrigin(http.HandlerFunc(g.serve))
	return g
}

// Team reports whether requests need a token.
func (g *Gateway) Team() bool { return len(g.grants) > 0 }

// Sole returns the one app of a server without tokens, and nil for a team.
func (g *Gateway) Sole() *app.App {
	if g.Team() {
		return nil
	}
	return g.users[""].app
}

func (g *Gateway) add(name string, a *app.App) {
	a.Clients = g.clients
	a.Router.Store = g.meters.watch(a.Router.Store)
	if g.proxy == nil {
		g.proxy = proxy.New(a.Router, a.Store, a.Config, proxy.Options{Clients: g.clients})
	}
	g.users[name] = &user{a, routes(a, g.meters.handler, g.proxy.For(a.Router, a.Store, a.Config))}
}

// serve is the whole request path.
func (g *Gateway) serve(w http.ResponseWriter, r *http.Request) {
	u, r, refusal := g.admit(r)
	switch r.URL.Path {
	case "/healthz":
		_, _ = io.WriteString(w, "ok\n")
		return
	case "/readyz":
		g.answerReadiness(w)
		return
	}
	reply, done := g.observe(u, w, r)
	defer done()
	if u == nil {
		// On a 401 a client would blame its provider's login, and try to renew that.
		listen.Refuse(reply, refusal)
		return
	}
	u.routes.ServeHTTP(reply, r)
}

// answerReadiness stays ready through an outage of the database. Every replica has the same one, and to take
// them all away would fail the requests that need no store.
func (g *Gateway) answerReadiness(w http.ResponseWriter) {
	switch {
	case g.leaving.Load():
		http.Error(w, "shutting down", http.StatusServiceUnavailable)
	case g.count(func(s *store.Store) bool { return !s.Opened() }) > 0:
		http.Error(w, "the store has not opened yet: see the log", http.StatusServiceUnavailable)
	default:
		_, _ = io.WriteString(w, "ok\n")
	}
}

func (g *Gateway) count(holds func(*store.Store) bool) (stores int) {
	for _, u := range g.users {
		if holds(u.app.Store) {
			stores++
		}
	}
	return stores
}

// Leave fails readiness. Requests are still served.
func (g *Gateway) Leave() { g.leaving.Store(true) }

// CloseSockets ends each WebSocket as soon as it has no reply in flight.
func (g *Gateway) CloseSockets() { g.proxy.CloseSockets() }

// Close commits every user's queued writes.
func (g *Gateway) Close() error {
	var group sync.WaitGroup
	failures := make(chan error, len(g.users))
	for _, u := range g.users {
		group.Go(func() {
			if err := u.app.Close(); err != nil {
				failures <- err
			}
		})
	}
	group.Wait()
	close(failures)
	// The stores share a disk or a server, so one failure says it all.
	return <-failures
}
