package gateway

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"effort/internal/app"
)

func TestOnlyWhatIsMeantForAProviderLeavesTheMachine(t *testing.T) {
	for _, c := range []struct{ setting, request, header, route string }{
		{"", "GET /", "", "none"},
		{"", "GET /favicon.ico", "", "none"},
		{"", "POST /v1/step", "", "none"},
		{"", "GET /v1/steps", "Authorization", "/v1/steps"},
		{"", "GET /v1/conversations/conv_68a1", "", "GET /v1/conversations/{id}"},
		{"", "GET /v1/conversations/conv_68a1", "Authorization", "openai"},
		{"", "GET /v1/models", "Authorization", "openai"},
		{"", "POST /v1/chat/completions", "", "openai"},
		{"ollama=http://127.0.0.1:11434", "GET /upstream/ollama/v1/models", "", "upstream"},
		{"", "HEAD /api/hello", "", "anthropic"},
		{"openai=http://127.0.0.1:11434", "GET /v1/models", "", "openai"},
	} {
		cfg, err := load(t, "upstream="+c.setting)
		if err != nil {
			t.Fatal(err)
		}
		a := app.Open(cfg, slog.New(slog.DiscardHandler))
		method, path, _ := strings.Cut(c.request, " ")
		request, left := httptest.NewRequest(method, path, nil), false
		if c.header != "" {
			request.Header.Set(c.header, "Bearer sk-dummy")
		}
		forward := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { left = true })
		routes(a, http.NotFoundHandler(), forward).ServeHTTP(httptest.NewRecorder(), request)
		a.Close()
		if route := routeOf(request); route != c.route || left != (route == "openai" || route == "anthropic" || route == "upstream") {
			t.Errorf("%v took the route %q; forwarded: %v", c, route, left)
		}
	}
}
