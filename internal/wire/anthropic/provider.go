package anthropic

import (
	"cmp"
	"net/http"
	"strings"

	"effort/internal/wire"
)

// Provider serves API keys, subscription logins and Vertex AI.
var Provider = &wire.Provider{
	Name: "anthropic",
	Claims: func(r *http.Request) bool {
		return r.Header.Get("Anthropic-Version") != "" || r.Header.Get("Anthropic-Beta") != "" ||
			r.Header.Get("X-Api-Key") != "" || r.URL.Path == "/api/hello" || strings.HasPrefix(r.URL.Path, createPath+"/")
	},
	// A client's base URL stands for the origin alone: it adds /v1 itself.
	Locate: func(r *http.Request) wire.Location {
		if project, _ := vertexCall(r.URL.Path); project != "" {
			return locateOnVertex(project, r.URL.EscapedPath())
		}
		return wire.Location{Origin: "https://api.anthropic.com", Path: r.URL.EscapedPath()}
	},
	Roots: []string{"/v1"},
	Login: login,
	Error: errorBody,
}

func login(r *http.Request) string {
	// A Google token is renewed each hour, while its project stays.
	project, _ := vertexCall(r.URL.Path)
	return cmp.Or(project, r.Header.Get("X-Api-Key"), r.Header.Get("Authorization"))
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
