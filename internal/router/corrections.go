package router

import (
	"context"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

// Corrections are the levels that the user gave to earlier requests.
type Corrections interface {
	// Match returns a name for the request, which it does even with an error, and its level or Unset.
	Match(ctx context.Context, prompt, previousAnswer string) (hash func() string, corrected level.Level, err error)
}

// matchCorrection looks up a prompt that the user typed, and has its record keep what a correction would need.
func (r *Router) matchCorrection(ctx context.Context, req *request) {
	st := req.facts.Step
	if r.Corrections == nil || st.Loop != step.Main || !isTyped(st) || !req.facts.Routable() {
		return
	}
	var err error
	req.record.Hash, req.facts.Remembered, err = r.Corrections.Match(context.WithoutCancel(ctx), st.Text, st.PreviousAnswer)
	if err != nil && !req.fromMemory {
		r.fault("read corrections", err)
	}
}
