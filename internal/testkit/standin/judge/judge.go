// Package judge is a strict stand-in for a System One server. It refuses what the chosen kind of server refuses,
// and answers from a script. It shares no code with the client that it checks.
package judge

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"
)

const (
	// Key is the only one that a server with keys accepts. It has no shape that redaction would know.
	Key = "judge-dummy-plain"
	// Model is the version that answers, whatever alias was sent.
	Model = "judge-1.0.0"
)

// Server is safe for concurrent use.
type Server struct {
	URL string

	profile Profile
	closing chan struct{}

	mu       sync.Mutex
	script   func(Request) Reply
	requests []Request
}

// Request is one call that reached the server.
type Request struct {
	Body string
	// Refusal says why the profile's rules refused it.
	Refusal string
}

// State returns a part of the state by its gjson path.
func (r Request) State(path string) gjson.Result { return gjson.Get(r.Body, "state."+path) }

// Asks reports whether the request has a question with this id.
func (r Request) Asks(id string) bool { return gjson.Get(r.Body, "questions."+id).Exists() }

// Reply is what the server does with a request that passes its rules.
type Reply struct {
	// Answers holds, by question: an option's name, for certainty; a map[string]float64 of probabilities, sent as it
	// is; a float64 for a yes-or-no; or nil, to leave the answer out. Any other question gets even odds.
	Answers map[string]any
	// Status, when set, is sent with an error that echoes the request and its key, as a careless server might.
	Status int
	// Location is where a redirect points.
	Location string
	// Raw, when set, is the whole body.
	Raw string
	// Hold delays the reply until it is closed or the client gives up.
	Hold <-chan struct{}
}

// Level answers that a prompt starts a new task, is plain to judge, and needs this effort.
func Level(effort string) Reply {
	return Reply{Answers: map[string]any{"effort": effort, "work": "mechanical", "context": "sufficient", "relation": "new", "steering": 0.0}}
}

// Hang never answers.
func Hang() Reply { return Reply{Hold: make(chan struct{})} }

// With returns the reply with one more answer.
func (r Reply) With(id string, answer any) Reply {
	answers := map[string]any{}
	maps.Copy(answers, r.Answers)
	answers[id], r.Answers = answer, answers
	return r
}

// New starts a server on loopback that stops with the test. Until scripted it gives even odds.
func New(t testing.TB, profile Profile) *Server {
	s := &Server{profile: profile, closing: make(chan struct{}), script: func(Request) Reply { return Reply{} }}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/systemone", s.serve)
	server := httptest.NewServer(mux)
	s.URL = server.URL
	t.Cleanup(func() {
		close(s.closing)
		server.Close()
	})
	return s
}

// Script decides the reply to each later request.
func (s *Server) Script(script func(Request) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Say gives every later request the same reply.
func (s *Server) Say(reply Reply) { s.Script(func(Request) Reply { return reply }) }

// Requests returns the calls so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Take returns the calls so far, and forgets them.
func (s *Server) Take() (requests []Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, s.requests = s.requests, nil
	return requests
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body := s.read(r)
	status, refusal := s.profile.check(r.Header, string(body))
	request := Request{Body: string(body), Refusal: refusal}
	s.mu.Lock()
	s.requests = append(s.requests, request)
	script := s.script
	s.mu.Unlock()
	if status != 0 {
		write(w, status, s.profile.errorBody(status, refusal))
		return
	}

	reply := script(request)
	if reply.Hold != nil {
		select {
		case <-reply.Hold:
		case <-r.Context().Done():
		case <-s.closing:
		}
	}
	switch {
	case reply.Location != "":
		http.Redirect(w, r, reply.Location, http.StatusTemporaryRedirect)
	case reply.Status != 0:
		write(w, reply.Status, s.profile.errorBody(reply.Status, r.Header.Get("Authorization")+" "+request.Body))
	case reply.Raw != "":
		_, _ = io.WriteString(w, reply.Raw)
	default:
		write(w, http.StatusOK, s.profile.answer(request.Body, reply.Answers))
	}
}

// read returns nothing for a body in a coding that the server does not take.
func (s *Server) read(r *http.Request) []byte {
	// What is cut short or damaged is refused as invalid.
	body, _ := io.ReadAll(r.Body)
	switch coding := r.Header.Get("Content-Encoding"); {
	case coding == "":
		return body
	case coding == "zstd" && s.profile.Zstd:
		body, _ = zstd.DecodeTo(nil, body)
		return body
	default:
		return nil
	}
}

type object = map[string]any

func write(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
