package router

import (
	"context"

	"effort/internal/measure/trial"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

// enterTrial gathers what the draw at the start of a turn needs.
func (r *Router) enterTrial(ctx context.Context, req *request) {
	st := req.facts.Step
	if !req.facts.Routable() {
		return
	}
	req.facts.Draw = r.draw()
	req.facts.FreeShifts = req.inBand() != "" && !r.inBandLosesCache(ctx, req.record)
	req.record.CacheAtDraw = new(req.state.Ledger.Expect(req.model, st.Wire, req.record.Time))
}

// armsAlike reports whether a drawn request gets the same level and model in either arm. It must never look at
// the arm: up to a unit's first request that is not alike, the two arms then give the same answers.
func (req *request) armsAlike(enforced policy.Choice) bool {
	// A control takes no checkpoint and routes no subagent, so there it cannot tell what the other arm would do.
	if req.state.Policy.Turn.Draw == (policy.Draw{}) || req.facts.Step.Loop != step.Main || req.settings.Policy.Steps == policy.Checkpoint {
		return false
	}
	control := req.fit(policy.AsControl(req.state.Policy, req.facts))
	return control.Level == enforced.Level && control.Model == enforced.Model
}

// describeTrouble notes the signs of trouble that can be read only while the step's text is at hand.
func (req *request) describeTrouble() {
	rec, st := &req.record, req.facts.Step
	if rec.Retry {
		return
	}
	rec.Corrects = st.Loop == step.Main && st.Kind == step.Prompt && !st.Approved && trial.IsCorrection(st.Text)
	rec.FailedTools = st.FailedTools()
}
