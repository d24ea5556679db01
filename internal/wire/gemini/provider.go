package gemini

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"effort/internal/wire"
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

var (
	ownPath    = regexp.MustCompile(`^(/upload)?/v1(alpha|beta1?|internal)[/:]`)
	vertexPath = regexp.MustCompile(`^/v1(?:beta1)?/(?:publishers/|projects/[^/]+/locations/([^/]+))`)
	// region admits only what can be the start of one of Google's own host names.
	region = regexp.MustCompile(`^[a-z]+-[a-z]+[0-9]+$`)
)

func originOf(path string) string {
	if strings.HasPrefix(path, codeAssistRoot) {
		return codeAssistOrigin
	}
	switch match := vertexPath.FindStringSubmatch(path); {
	case match == nil:
		return apiOrigin
	case match[1] == "us" || match[1] == "eu":
		return "https://aiplatform." + match[1] + ".rep.googleapis.com"
	case region.MatchString(match[1]):
		return "https://" + match[1] + "-aiplatform.googleapis.com"
	default:
		return "https://aiplatform.googleapis.com"
	}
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
