package anthropic

import (
	"cmp"
	"net/http"
	"strings"

	"effort/internal/wire"
)

// Provider serves API keys and subscription logins.
var Provider = &wire.Provider{
	Name: "anthropic",
	Claims: func(r *http.Request) bool {
		return r.Header.Get("Anthropic-Version") != "" || r.Header.Get("Anthropic-Beta") != "" ||
			r.Header.Get("X-Api-Key") != "" || r.URL.Path == "/api/hello" || strings.HasPrefix(r.URL.Path, createPath+"/")
	},
	// A client's base URL stands for the origin alone: it adds /v1 itself.
	Locate: func(r *http.Request) wire.Location {
		return wire.Location{Origin: "https://api.anthropic.com", Path: r.URL.EscapedPath()}
	},
	Roots: []string{"/v1"},
	Login: login,
	Error: errorBody,
}

func login(r *http.Request) string {
	return cmp.Or(r.Header.Get("X-Api-Key"), r.Header.Get("Authorization"))
}

func errorBody(status int, message string) any {
	kind := "invalid_request_error"
	switch {
	case status == http.StatusRequestEntityTooLarge:
		kind = "request_too_large"
	case status == http.StatusRequestTimeout:
		kind = "timeout_error"
	case status >= http.StatusInternalServerError:
		kind = "api_error"
	}
	return map[string]any{"type": "error", "error": map[string]any{"type": kind, "message": message}}
}
