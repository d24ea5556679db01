package standin

import (
	"net/http"
	"strings"
)

const vertexVersion = "vertex-2023-10-16"

func onVertex(r *Request) bool { return strings.Contains(r.Path, "/publishers/anthropic/models/") }

// takeVertexModel checks what Vertex AI asks of a Messages call, and takes the model from the path.
func (c *messagesCall) takeVertexModel(r *Request) *refusal {
	model, method, _ := strings.Cut(r.Path[strings.LastIndexByte(r.Path, '/')+1:], ":")
	switch {
	case r.Header.Get("Authorization") == "":
		return &refusal{status: http.StatusUnauthorized, message: "Request is missing required authentication credential."}
	case method != "rawPredict" && method != "streamRawPredict":
		return &refusal{status: http.StatusNotFound, message: "Not found"}
	case model == "count-tokens":
		return nil
	case r.Get("anthropic_version").Str != vertexVersion:
		return invalid("anthropic_version: Field required")
	case c.Model != "":
		return invalid("model: Extra inputs are not permitted")
	}
	c.Model, _, _ = strings.Cut(model, "@")
	return nil
}
