package transcript

import (
	"effort/internal/client/toolcall"
	"effort/internal/router/step"
	"effort/internal/support/redact"
	"effort/internal/wire"
)

// Tool describes a call by its result, a string or an array of text parts.
func (out Sink) Tool(c toolcall.Call, result wire.Value) step.Tool {
	if out.EvidenceOnly && c.Source == "" && c.HasPassed() {
		return c.Tool()
	}
	output := result.Ends(step.MaxOutput / 2)
	if !result.IsString() {
		output = TextOf(result)
	}
	c.Output = redact.Cut(output, step.MaxOutput)
	tool := c.Tool()
	if out.EvidenceOnly && tool.Source == "" {
		tool.Output = ""
	}
	return tool
}

// Waiting holds calls by their ids until their results come.
type Waiting[T any] map[string]T

// Put keeps a call.
func (w Waiting[T]) Put(id string, value T) {
	if len(w) >= maxPending {
		clear(w)
	}
	w[id] = value
}

// Take removes a call and returns it.
func (w Waiting[T]) Take(id string) T {
	value := w[id]
	delete(w, id)
	return value
}
