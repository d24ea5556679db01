package transcript

import (
	"effort/internal/client/toolcall"
	"effort/internal/router/step"
	"effort/internal/wire"
)

// finish describes a call by its result, a string or an array of text parts.
func finish(out sink, c toolcall.Call, result wire.Value) step.Tool {
	if out.evidenceOnly && c.Source == "" && c.HasPassed() {
		return c.Tool()
	}
	output := result.Ends(step.MaxOutput / 2)
	if !result.IsString() {
		output = textOf(result)
	}
	c.Output = cut(output, step.MaxOutput)
	tool := c.Tool()
	if out.evidenceOnly && tool.Source == "" {
		tool.Output = ""
	}
	return tool
}

// waiting holds calls by their ids until their results come.
type waiting[T any] map[string]T

func (w waiting[T]) put(id string, value T) {
	if len(w) >= maxPending {
		clear(w)
	}
	w[id] = value
}

func (w waiting[T]) take(id string) T {
	value := w[id]
	delete(w, id)
	return value
}
