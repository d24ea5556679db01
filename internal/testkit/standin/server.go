// Package standin is a model provider for tests. It answers on loopback, keeps a prefix cache, refuses what the
// real APIs refuse, and records every request.
//
// It shares no code or data with the product, so a mistake in one cannot hide in the other.
package standin

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

// Server is a running stand-in. Its methods are safe for concurrent use.
type Server struct {
	// URL is the provider's origin, for every dialect.
	URL string

	id     string // starts every id that this server issues
	now    func() time.Time
	scale  int
	models map[string]Model

	mu        sync.Mutex
	skew      time.Duration
	sockets   bool
	quotaUsed float64
	arrivals  int
	requests  Requests
	cache     prefixCache
	scripts   []*script
	queue     []Reply
	handler   func(*Request) (Reply, bool)
	stored    map[string][]object // response id to the whole history, for previous_response_id
	threads   map[string]*thread  // by the id of the message that each ends in
}

// An Option configures a Server before it starts.
type Option func(*Server)

// WithClock replaces the clock that cache entries expire by.
func WithClock(now func() time.Time) Option { return func(s *Server) { s.now = now } }

// WithTokenScale multiplies prompt sizes by n, so that a short conversation is priced like a long one.
func WithTokenScale(n int) Option { return func(s *Server) { s.scale = n } }

// New starts a stand-in that stops when the test ends.
func New(t testing.TB, options ...Option) *Server {
	t.Helper()
	s := &Server{
		id:      "si" + strings.ToLower(rand.Text()[:10]) + "n",
		now:     time.Now,
		scale:   1,
		models:  map[string]Model{},
		cache:   prefixCache{},
		stored:  map[string][]object{},
		threads: map[string]*thread{},
	}
	maps.Copy(s.models, anthropicModels)
	maps.Copy(s.models, openAIModels)
	maps.Copy(s.models, geminiModels)
	for _, option := range options {
		option(s)
	}

	mux := http.NewServeMux()
	s.routeMessages(mux)
	s.routeResponses(mux)
	s.routeChatGPT(mux)
	s.routeChat(mux)
	s.routeGemini(mux)
	s.route(mux, "/", func(x *exchange) {
		x.refuse(&refusal{status: http.StatusNotFound, message: "Not found"}, openAIError)
	})

	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Advance moves the stand-in's clock forward.
func (s *Server) Advance(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.skew += d
}

// SetQuotaUsed sets the share of a subscription's allowance, 0 to 100, that rate-limit headers report.
func (s *Server) SetQuotaUsed(percent float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quotaUsed = percent
}

// route serves a pattern with a handler, which gets the body read and decoded.
func (s *Server) route(mux *http.ServeMux, pattern string, serve func(*exchange)) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		x := &exchange{Request: s.arrive(r), server: s, w: w, in: r}
		var err error
		if x.Raw, err = io.ReadAll(r.Body); err == nil {
			x.Body, err = decode(x.Raw, r.Header.Get("Content-Encoding"))
		}
		if err != nil {
			x.refuse(invalid("The request body could not be read: %v", err), openAIError)
			return
		}
		serve(x)
	})
}

func (s *Server) arrive(r *http.Request) *Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.arrivals++
	return &Request{
		Number:    s.arrivals,
		ID:        fmt.Sprintf("%s%06d", s.id, s.arrivals),
		Time:      s.now().Add(s.skew),
		Kind:      Other,
		Method:    r.Method,
		Path:      r.URL.Path,
		Query:     r.URL.RawQuery,
		Header:    r.Header.Clone(),
		quotaUsed: s.quotaUsed,
	}
}

func decode(raw []byte, encoding string) ([]byte, error) {
	switch encoding {
	case "", "identity":
		return raw, nil
	case "zstd":
		return zstd.DecodeTo(nil, raw)
	default:
		return nil, fmt.Errorf("unsupported content encoding %q", encoding)
	}
}

// An object is a JSON object.
type object = map[string]any

// text returns a member of o that is a string, or "".
func text(o object, key string) string {
	s, _ := o[key].(string)
	return s
}

// marshal encodes values built from JSON types. Keys come out sorted, so equal content gives equal bytes.
func marshal(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
