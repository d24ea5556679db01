package gemini

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"effort/internal/wire"
	"effort/internal/wire/vertex"
)

const (
	apiOrigin        = "https://generativelanguage.googleapis.com"
	codeAssistOrigin = "https://cloudcode-pa.googleapis.com"
	codeAssistRoot   = "/v1internal"
	keyHeader        = "X-Goog-Api-Key"
)

// Provider serves the Gemini API, Vertex AI, and Code Assist, which is where a Google login goes.
var Provider = &wire.Provider{
	Name: "gemini",
	Claims: func(r *http.Request) bool {
		return r.Header.Get(keyHeader) != "" || r.Header.Get("X-Goog-Api-Client") != "" || ownPath.MatchString(r.URL.Path)
	},
	Locate: func(r *http.Request) wire.Location {
		return wire.Location{Origin: originOf(r.URL.Path), Path: r.URL.EscapedPath()}
	},
	Roots: []string{"/v1beta", "/v1beta1", "/v1", codeAssistRoot},
	Login: func(r *http.Request) string {
		return cmp.Or(r.Header.Get(keyHeader), r.URL.Query().Get("key"), r.Header.Get("Authorization"))
	},
	Error: errorBody,
}

var ownPath = regexp.MustCompile(`^(/upload)?/v1(alpha|beta1?|internal)[/:]`)

func originOf(path string) string {
	if strings.HasPrefix(path, codeAssistRoot) {
		return codeAssistOrigin
	}
	return cmp.Or(vertex.Origin(path), apiOrigin)
}

func errorBody(status int, message string) any {
	name := "INVALID_ARGUMENT"
	switch {
	case status == http.StatusRequestTimeout:
		name = "DEADLINE_EXCEEDED"
	case status >= http.StatusInternalServerError:
		name = "UNAVAILABLE"
	}
	return map[string]any{"error": map[string]any{"code": status, "message": message, "status": name}}
}
