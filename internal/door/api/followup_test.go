package api

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func askFollowUp(ctx context.Context, handler http.Handler, method string, local net.Addr) *httptest.ResponseRecorder {
	ctx = context.WithValue(ctx, http.LocalAddrContextKey, local)
	request := httptest.NewRequestWithContext(ctx, method, "/v1/conversations/c/follow-up", strings.NewReader("{}"))
	request.Header.Set("Content-Type", "application/json")
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, request)
	return answer
}

func TestTheCheckRunsOnlyOnAPrivateSocketAndPastTheDeadline(t *testing.T) {
	server := &Server{Deadline: time.Nanosecond, FollowUp: func(_ context.Context, id, _ string) (string, error) { return "fix " + id, nil }}
	if got := askFollowUp(t.Context(), server.Handler(), http.MethodPost, &net.UnixAddr{}).Body.String(); got != `{"text":"fix c"}`+"\n" {
		t.Errorf("got %s", got)
	}
	if got := askFollowUp(t.Context(), server.Handler(), http.MethodPost, &net.TCPAddr{}); got.Code != http.StatusNotFound {
		t.Errorf("on a port: got %s", got.Body)
	}
}

func TestACancelledCheckGivesNothing(t *testing.T) {
	started := make(chan struct{})
	handler := (&Server{FollowUp: func(ctx context.Context, _, _ string) (string, error) {
		close(started)
		<-ctx.Done()
		return "late", nil
	}}).Handler()
	go func() {
		<-started
		askFollowUp(t.Context(), handler, http.MethodDelete, &net.UnixAddr{})
	}()
	if got := askFollowUp(t.Context(), handler, http.MethodPost, &net.UnixAddr{}).Body.String(); got != "{}\n" {
		t.Errorf("got %s", got)
	}
}
