// Package openai knows where OpenAI's requests go and how its errors look, for each of its dialects.
package openai

import (
	"cmp"
	"net/http"
	"strings"

	"effort/internal/wire"
)

const (
	apiOrigin     = "https://api.openai.com"
	apiRoot       = "/v1"
	chatGPTOrigin = "https://chatgpt.com"
	chatGPTRoot   = "/backend-api/codex"
	accountHeader = "Chatgpt-Account-Id"
)

// Provider serves API-key and ChatGPT logins.
var Provider = &wire.Provider{
	Name:   "openai",
	Locate: locate,
	Roots:  []string{apiRoot, chatGPTRoot},
	Login: func(r *http.Request) string {
		// A ChatGPT token is renewed now and then, while its account stays.
		return cmp.Or(r.Header.Get(accountHeader), r.Header.Get("Authorization"), r.Header.Get("Api-Key"))
	},
	Error: errorBody,
}

func locate(r *http.Request) wire.Location {
	path := r.URL.EscapedPath()
	if rest, ok := under(path, chatGPTRoot); ok {
		return wire.Location{Origin: chatGPTOrigin, Root: chatGPTRoot, Path: rest}
	}
	if _, ok := under(path, "/backend-api"); ok {
		return wire.Location{Origin: chatGPTOrigin, Path: path}
	}
	rest, versioned := Endpoint(path)
	switch {
	case r.Header.Get(accountHeader) != "":
		return wire.Location{Origin: chatGPTOrigin, Root: chatGPTRoot, Path: rest}
	case versioned:
		return wire.Location{Origin: apiOrigin, Root: apiRoot, Path: rest}
	default:
		return wire.Location{Origin: apiOrigin, Path: path}
	}
}

// Endpoint returns a path without its /v1, and reports whether it belongs under one.
func Endpoint(path string) (rest string, versioned bool) {
	rest, rooted := under(path, apiRoot)
	return rest, rooted || lacksRoot(path)
}

// lacksRoot recognises the calls of a client whose base URL was given without /v1.
func lacksRoot(path string) bool {
	for _, endpoint := range []string{"/responses", "/chat/completions", "/models"} {
		if _, ok := under(path, endpoint); ok {
			return true
		}
	}
	return false
}

// under returns the rest of a path below a folder, or else the whole path.
func under(path, folder string) (string, bool) {
	if rest, ok := strings.CutPrefix(path, folder); ok && (rest == "" || rest[0] == '/') {
		return rest, true
	}
	return path, false
}

func errorBody(status int, message string) any {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return map[string]any{"error": map[string]any{"message": message, "type": kind, "param": nil, "code": nil}}
}
