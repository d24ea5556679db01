// Package listen serves HTTP to programs, and keeps web pages out.
package listen

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 5 * time.Minute
)

// Server is a handler being served.
type Server struct {
	http   *http.Server
	failed chan error
	active *activity
}

// Start serves in the background until Stop. Only headers have a deadline: a model's reply can take an hour.
func Start(listener net.Listener, handler http.Handler, log *slog.Logger) *Server {
	s := &Server{failed: make(chan error, 1), active: newActivity(handler)}
	s.http = &http.Server{
		Handler:           s.active,
		ConnContext:       withConn,
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelError),
	}
	go func() {
		if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.failed <- err
		}
	}()
	return s
}

// Failed receives the error if the server stops by itself.
func (s *Server) Failed() <-chan error { return s.failed }

// Stop lets the requests in flight finish until the context ends, and then cuts them off.
// Their handlers get a moment more to record what they saw.
func (s *Server) Stop(ctx context.Context) {
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close()
		s.waitAMoment()
	}
}

// Drain is Stop that also waits for the connections that handlers have taken over, such as WebSockets.
func (s *Server) Drain(ctx context.Context) {
	s.Stop(ctx)
	s.active.wait(ctx)
	s.active.cutOff()
	s.waitAMoment()
}

func (s *Server) waitAMoment() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	s.active.wait(ctx)
}
