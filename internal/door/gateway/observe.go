package gateway

import (
	"cmp"
	"context"
	"net/http"
	"runtime"
	runtimemetrics "runtime/metrics"
	"strconv"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"effort/internal/router"
	"effort/internal/router/record"
	"effort/internal/store"
	"effort/internal/support/metrics"
)

// meters hold sums over all users. No label comes from a request's text, not even a model's name.
type meters struct {
	set                       metrics.Set
	requests, calls, consumed *metrics.Counter
	deciding                  *metrics.Histogram
	inFlight                  atomic.Int64
	// counted holds the latest finished records, which a late answer from a classifier saves once more.
	counted *lru.Cache[string, struct{}]
}

func newMeters(g *Gateway) *meters {
	const lateRecords = 4096
	m := &meters{}
	m.counted, _ = lru.New[string, struct{}](lateRecords) // fails only for a size below 1
	m.requests = m.set.Counter("effort_http_requests_total", "Requests that have ended.", "route", "code")
	m.calls = m.set.Counter("effort_model_calls_total", "Model calls that have ended.", "sent", "delivery", "cache")
	m.consumed = m.set.Counter("effort_tokens_total", "Tokens that the providers reported.", "kind")
	m.deciding = m.set.Histogram("effort_decide_seconds", "Time to pick a level.", 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10)
	m.set.Gauge("effort_http_requests_in_flight", "Requests and WebSockets that are open.", func() float64 { return float64(m.inFlight.Load()) })
	m.set.Gauge("effort_stores_failing", "Users whose store is out of reach or failed its last write.", func() float64 {
		return float64(g.count(func(s *store.Store) bool { return !s.Reachable() || s.Err() != nil }))
	})
	m.set.Gauge("effort_store_queued_writes", "Writes that wait for the store.", func() (writes float64) {
		for _, u := range g.users {
			writes += float64(u.app.Store.Waiting())
		}
		return writes
	})
	m.set.Gauge("go_goroutines", "Goroutines that exist.", func() float64 { return float64(runtime.NumGoroutine()) })
	m.set.Gauge("go_gc_heap_live_bytes", "Heap in use after the last collection.", func() float64 {
		sample := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}}
		runtimemetrics.Read(sample)
		return float64(sample[0].Value.Uint64())
	})
	return m
}

// meteredStore counts records on their way to a store.
type meteredStore struct {
	router.Store
	*meters
}

func (m *meters) watch(s router.Store) router.Store { return meteredStore{s, m} }

func (s meteredStore) SaveRecord(ctx context.Context, rec record.Record) {
	s.Store.SaveRecord(ctx, rec)
	if !rec.Finished {
		return
	}
	if again, _ := s.counted.ContainsOrAdd(rec.ID, struct{}{}); again {
		return
	}
	s.calls.Add(1, rec.Sent.String(), string(rec.Delivery), string(rec.Cache))
	s.deciding.Observe(rec.Timings.Decide / 1000)
	s.consumed.Add(float64(rec.Usage.Input), "input")
	s.consumed.Add(float64(rec.Usage.CacheWrite), "cache_write")
	s.consumed.Add(float64(rec.Usage.CacheRead), "cache_read")
	s.consumed.Add(float64(rec.Usage.Output), "output")
}

// observe counts a request when done is called, and logs it for a team. The path is never logged: it may hold
// a token or a key.
func (g *Gateway) observe(u *user, w http.ResponseWriter, r *http.Request) (_ http.ResponseWriter, done func()) {
	reply, started := &statusWriter{ResponseWriter: w}, time.Now()
	g.meters.inFlight.Add(1)
	return reply, func() {
		g.meters.inFlight.Add(-1)
		// 499 is what proxies commonly log for a client that left before its answer.
		route, status := routeOf(r), cmp.Or(reply.status, 499)
		g.meters.requests.Add(1, route, strconv.Itoa(status))
		if !g.Team() {
			return
		}
		log := g.log
		if u != nil {
			log = u.app.Log
		}
		log.Info("request", "route", route, "status", status, "ms", time.Since(started).Milliseconds())
	}
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusWriter) Write(p []byte) (int, error) {
	w.status = cmp.Or(w.status, http.StatusOK)
	return w.ResponseWriter.Write(p)
}

// Unwrap lets handlers flush, set deadlines and take the connection over.
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
