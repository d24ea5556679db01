package api

import (
	"fmt"
	"net/http"
)

// A refusal is an error that the host may see. Code is stable; Message is for people and names a next step.
type refusal struct {
	status  int
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return r.Message }

func refuse(status int, code, format string, args ...any) *refusal {
	return &refusal{status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) *refusal {
	return refuse(http.StatusBadRequest, "invalid", format, args...)
}

func writeError(w http.ResponseWriter, r *refusal) {
	writeJSON(w, r.status, map[string]*refusal{"error": r})
}

// UnknownRoute answers a request that no route takes.
func UnknownRoute(w http.ResponseWriter, r *http.Request) {
	writeError(w, refuse(http.StatusNotFound, "unknown_route",
		"effort has no %s %.80s; post a step to /v1/steps, or see /v1/openapi.json", r.Method, r.URL.Path))
}
