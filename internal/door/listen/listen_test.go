package listen

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

func TestGuardAdmitsOnlyLocalCallers(t *testing.T) {
	for _, test := range []struct {
		host, header, value string
		want                int
	}{
		{"127.0.0.1:8419", "", "", 200},
		{"LocalHost:8419", "", "", 200},
		{"[::1]:8419", "", "", 200},
		{"localhost:8419", "Origin", "http://localhost:8419", 200},
		{"", "", "", 403},
		{"site.example:8419", "", "", 403},
		{"localhost.site.example", "", "", 403},
		{"127.0.0.1.site.example", "", "", 403},
		{"localhost:8419", "Origin", "https://site.example", 403},
		{"localhost:8419", "Origin", "http://localhost:3000", 403},
		{"localhost:8419", "Origin", "null", 403},
		{"localhost:8419", "Sec-Fetch-Site", "cross-site", 403},
	} {
		request, reply, reached := httptest.NewRequest("POST", "/", nil), httptest.NewRecorder(), false
		request.Host = test.host
		request.Header.Set(test.header, test.value)
		Guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached = true })).ServeHTTP(reply, request)
		if reply.Code != test.want || reached != (test.want == 200) {
			t.Errorf("%+v: got %d, reached %t", test, reply.Code, reached)
		}
	}
}

// stream starts a server and a reply that stays open until rest returns.
func stream(t *testing.T, rest http.HandlerFunc) (*Server, io.ReadCloser) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := Start(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		rest(w, r)
	}), slog.New(slog.DiscardHandler))
	reply, err := http.Get("http://" + listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	return server, reply.Body
}

func TestStopLetsAReplyFinish(t *testing.T) {
	stopping := make(chan struct{})
	server, body := stream(t, func(w http.ResponseWriter, _ *http.Request) {
		<-stopping
		_, _ = io.WriteString(w, "the end")
	})
	defer body.Close()
	server.http.RegisterOnShutdown(func() { close(stopping) })
	server.Stop(t.Context())
	if got, err := io.ReadAll(body); string(got) != "the end" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestStopWaitsForTheHandlerOfAReplyThatItCutOff(t *testing.T) {
	var recorded atomic.Bool
	server, body := stream(t, func(_ http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
		recorded.Store(true)
	})
	defer body.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	server.Stop(ctx)
	if !recorded.Load() {
		t.Error("Stop returned before the handler")
	}
}
