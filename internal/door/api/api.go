// Package api is the decision API: a host posts each model request as a step, sends the level that it is
// given, and then posts what became of the request. The adapters inside the clients use it too.
package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"mime"
	"net/http"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"effort/internal/client/habit"
	"effort/internal/router"
	"effort/internal/router/record"
	"effort/internal/router/step"
	"effort/internal/skills"
)

const (
	// maxBody is far above any prompt that fits a context window.
	maxBody = 16 << 20
	// ownWork is the time that an answer may take beyond the wait for a classifier service.
	ownWork = 5 * time.Second
	// maxOpen bounds the steps that wait in memory for their outcome. Older ones are read from the store.
	maxOpen = 1024
)

// Server answers the API's routes. Its fields must not change after Register.
type Server struct {
	Router *router.Router
	// Clients holds the habits of the clients whose adapters may call.
	Clients habit.Set
	// Annotate adds what only the client's launcher knows to each step. It may be nil.
	Annotate func(*step.Step)
	// Find reads a stored record, for the outcome of a step that another process decided. It may be nil.
	Find func(ctx context.Context, id string) (rec record.Record, found bool, err error)
	// Flush commits queued writes. Set it only where another process could serve a conversation's next step.
	Flush func(ctx context.Context) error
	// Shared says that any call may reach another machine, so that each one flushes.
	Shared bool
	// Notice returns text that the host should show to its user, or nothing. It is asked at each main turn's
	// start, and sees to it that a thing is said once. It may be nil.
	Notice func(ctx context.Context, rec record.Record) string
	// FollowUp runs the user's check for a conversation, and returns the text to submit, or nothing. It may be nil.
	// Only Handler serves it, and only on a unix socket.
	FollowUp func(ctx context.Context, conversation, dir string) (string, error)
	// Skills reads the user's files, so set it only for a client's private socket. It may be nil.
	Skills *skills.Advisor
	// Deadline bounds the time to any answer. Zero means five seconds more than the router may wait for its classifier.
	Deadline time.Duration
	// Log receives faults of ours, never prompts. Nil discards them.
	Log *slog.Logger

	setup sync.Once
	open  *lru.Cache[string, record.Record]
}

// A handler returns the value to send as JSON. Its request's context ends at the deadline, not when the host
// hangs up.
type handler func(s *Server, r *http.Request) (any, error)

// routes are those of every server. Only a client's private socket also has Commands and the follow-up.
var routes = map[string]handler{
	"POST /v1/steps":              withBody((*Server).postStep),
	"POST /v1/steps/{id}/outcome": withBody((*Server).postOutcome),
	"GET /v1/conversations/{id}":  (*Server).getConversation,
	"POST /v1/skills/prompts":     withSkills(withBody((*Server).postSkillPrompt)),
	"POST /v1/skills/calls":       withSkills(withBody((*Server).postSkillCall)),
	"POST /v1/skills/listings":    withSkills(withBody((*Server).postSkillListing)),
	"GET /v1/openapi.json":        (*Server).getOpenAPI,
}

// Register adds the API's routes to a mux that may have others.
func (s *Server) Register(mux *http.ServeMux) {
	s.setup.Do(func() {
		s.open, _ = lru.New[string, record.Record](maxOpen) // fails only for a size below 1
	})
	s.handle(mux, routes)
}

func (s *Server) handle(mux *http.ServeMux, handlers map[string]handler) {
	for pattern, handle := range handlers {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, handle) })
	}
}

// Handler serves the API alone.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	s.Register(mux)
	s.registerFollowUp(mux)
	mux.HandleFunc("/", UnknownRoute)
	return mux
}

// serve answers by the deadline even if the handler does not, because a host may be unable to abandon a call.
func (s *Server) serve(w http.ResponseWriter, r *http.Request, handle handler) {
	deadline := s.Deadline
	if deadline == 0 {
		deadline = s.Router.Settings().LongestWait() + ownWork
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), deadline)
	defer cancel()
	r = r.WithContext(ctx)
	r.Body = http.MaxBytesReader(nil, r.Body, maxBody)

	type result struct {
		value any
		err   error
	}
	done := make(chan result, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				done <- result{err: fmt.Errorf("panic: %v", fault)}
			}
		}()
		value, err := handle(s, r)
		done <- result{value, err}
	}()

	var answer result
	select {
	case answer = <-done:
	case <-ctx.Done():
		answer.err = refuse(http.StatusGatewayTimeout, "timeout", "no answer within %s; go on at the level in force", deadline)
	}
	var refused *refusal
	switch {
	case answer.err == nil:
		writeJSON(w, http.StatusOK, answer.value)
	case errors.As(answer.err, &refused):
		writeError(w, refused)
	default:
		s.fault(r.Pattern, answer.err)
		writeError(w, refuse(http.StatusInternalServerError, "internal", "internal error; go on at the level in force"))
	}
}

// withBody returns a handler that decodes the request's body first.
func withBody[T any](handle func(*Server, *http.Request, T) (any, error)) handler {
	return func(s *Server, r *http.Request) (any, error) {
		var body T
		if err := decode(r, &body); err != nil {
			return nil, err
		}
		return handle(s, r, body)
	}
}

// decode reads the body into value. Unknown fields are ignored, so a newer host works with an older server.
func decode(r *http.Request, value any) error {
	// A web page can post other types to a loopback port without the browser asking first.
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		return refuse(http.StatusUnsupportedMediaType, "not_json", "send the body with Content-Type: application/json")
	}
	err := json.NewDecoder(r.Body).Decode(value)
	if tooLarge := new(http.MaxBytesError); errors.As(err, &tooLarge) {
		return refuse(http.StatusRequestEntityTooLarge, "too_large", "the body is over %d MiB; cut its texts", maxBody>>20)
	}
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		// The decoder's own words name Go types, and its path the structs that are embedded.
		field := strings.TrimPrefix(wrong.Field, "Step.")
		return invalid("%s cannot be a JSON %.40s; /v1/openapi.json has its type", cmp.Or(field, "the body"), wrong.Value)
	}
	if err != nil {
		return invalid("cannot read the body (%v); send one JSON object", err)
	}
	return nil
}

// flush lets other processes see what a call has saved, if the next call may need that.
func (s *Server) flush(ctx context.Context, urgent bool) {
	if s.Flush == nil || !urgent && !s.Shared {
		return
	}
	if err := s.Flush(ctx); err != nil {
		s.fault("flush", err)
	}
}

func (s *Server) fault(during string, err error) {
	if s.Log != nil {
		s.Log.Error("api fault", "during", during, "error", err)
	}
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the host has hung up
}
