package api

import (
	_ "embed"
	"encoding/json"
	"net/http"
)

// openAPI is written by the test beside it, from the Go types and their comments.
//
//go:embed openapi.json
var openAPI []byte

func (*Server) getOpenAPI(*http.Request) (any, error) { return json.RawMessage(openAPI), nil }
