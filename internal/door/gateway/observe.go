package gateway

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"strconv"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"effort/internal/router"
	"effort/internal/router/record"
	"effort/internal/store"
)

// meters hold sums over all users. No label comes from a request's text, not even a model's name.
type meters struct {
	handler                   http.Handler
	requests, calls, consumed *prometheus.CounterVec
	deciding                  prometheus.Histogram
	inFlight                  prometheus.Gauge
	// counted holds the latest finished records, which a late answer from a classifier saves once more.
	counted *lru.Cache[string, struct{}]
}

func newMeters(g *Gateway) *meters {
	const lateRecords = 4096
	registry := prometheus.NewRegistry()
	liveHeap := collectors.GoRuntimeMetricsRule{Matcher: regexp.MustCompile(`^/gc/heap/live:bytes$`)}
	registry.MustRegister(collectors.NewGoCollector(collectors.WithGoCollectorRuntimeMetrics(liveHeap)))
	add := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m := &meters{
		handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: counter("effort_http_requests_total", "Requests that have ended.", "route", "code"),
		calls:    counter("effort_model_calls_total", "Model calls that have ended.", "sent", "delivery", "cache"),
		consumed: counter("effort_tokens_total", "Tokens that the providers reported.", "kind"),
		deciding: add.NewHistogram(prometheus.HistogramOpts{
			Name: "effort_decide_seconds", Help: "Time to pick a level.", Buckets: []float64{0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10},
		}),
		inFlight: add.NewGauge(prometheus.GaugeOpts{Name: "effort_http_requests_in_flight", Help: "Requests and WebSockets that are open."}),
	}
	m.counted, _ = lru.New[string, struct{}](lateRecords) // fails only for a size below 1
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "effort_stores_failing", Help: "Users whose store is out of reach or failed its last write."}, func() float64 {
		return float64(g.count(func(s *store.Store) bool { return !s.Reachable() || s.Err() != nil }))
	})
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "effort_store_queued_writes", Help: "Writes that wait for the store."}, func() (writes float64) {
		for _, u := range g.users {
			writes += float64(u.app.Store.Waiting())
		}
		return writes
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
	s.calls.WithLabelValues(rec.Sent.String(), string(rec.Delivery), string(rec.Cache)).Inc()
	s.deciding.Observe(rec.Timings.Decide / 1000)
	u := rec.Usage
	for kind, tokens := range map[string]int{"input": u.Input, "cache_write": u.CacheWrite, "cache_read": u.CacheRead, "output": u.Output} {
		// A counter panics at a negative amount, and these come from outside.
		s.consumed.WithLabelValues(kind).Add(float64(max(0, tokens)))
	}
}

// observe counts a request when done is called, and logs it for a team. The path is never logged: it may hold
// a token or a key.
func (g *Gateway) observe(u *user, w http.ResponseWriter, r *http.Request) (_ http.ResponseWriter, done func()) {
	reply, started := &statusWriter{ResponseWriter: w}, time.Now()
	g.meters.inFlight.Inc()
	return reply, func() {
		g.meters.inFlight.Dec()
		// 499 is what proxies commonly log for a client that left before its answer.
		route, status := routeOf(r), cmp.Or(reply.status, 499)
		g.meters.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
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
