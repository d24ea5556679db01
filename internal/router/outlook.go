package router

import (
	"cmp"
	"context"
	"fmt"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

// Outlook is what a loop's next request will really do. Replies to the user and to the model are phrased from it.
type Outlook struct {
	// Known is false while the loop's model is unknown. Only Mode and Controls are then set.
	Known    bool
	Mode     policy.Mode
	Controls policy.Controls
	// Choice is the level that will be wanted, and Plan what will go out. In shadow mode and in a trial's
	// control, Enforced is what would otherwise have been wanted. An automatic level for a prompt that has not
	// been typed yet is only the one that an empty prompt would inherit.
	Choice, Enforced policy.Choice
	Plan             shift.Plan
	Note             policy.Note
	// Model is the one that the request will go to, and ModelReason why that is not the one in Choice.
	Model, ModelReason string
	Minimum            policy.Minimum
	// Route is the turn's, whether or not it wins.
	Route policy.Route
	Band  policy.Band
	// Sent is the level of the loop's latest request.
	Sent level.Level
}

// Outlook changes nothing and asks no classifier. The step names the loop, and by its Kind the request to look at:
// Continuation for the running turn's next, or Prompt for the next turn's first. A step with no Model is taken
// to be like the loop's last.
func (r *Router) Outlook(ctx context.Context, st step.Step) (Outlook, error) {
	return r.outlook(ctx, st, nil)
}

// SetRoute replaces the running turn's route for one loop, and returns the outlook with it. The zero route clears it.
func (r *Router) SetRoute(ctx context.Context, st step.Step, route policy.Route) (Outlook, error) {
	return r.outlook(ctx, st, &route)
}

func (r *Router) outlook(ctx context.Context, st step.Step, route *policy.Route) (Outlook, error) {
	rec := newRecord(st, r.now())
	defer r.locks.lock(keyOf(rec))()
	req, err := r.open(ctx, st, rec)
	if err != nil {
		return Outlook{}, fmt.Errorf("read the conversation: %w", err)
	}
	if route != nil {
		// A clear that came before the route must not drop it.
		req.state.Policy = req.state.Policy.WithClear(req.facts.Controls)
		req.state.Policy.Turn.Route = *route
		r.Store.SaveState(ctx, keyOf(rec), req.state)
	}

	r.setStep(ctx, req, nextStep(req.state, st, req.facts.Controls))
	req.record = newRecord(req.facts.Step, rec.Time)
	outlook := Outlook{Mode: req.facts.Mode(), Controls: req.facts.Controls, Sent: req.state.Policy.Turn.Sent}
	if req.facts.Step.Model == "" {
		return outlook, nil
	}
	req.facts.Draw = 1
	req.state.Policy = policy.Advance(req.state.Policy, req.facts)
	resolved := r.resolve(ctx, req)

	turn := req.state.Policy.Turn
	outlook.Known, outlook.Minimum, outlook.Route, outlook.Band = true, turn.Minimum, turn.Route, req.state.Policy.Band(req.facts)
	outlook.Choice, outlook.Enforced, outlook.Plan, outlook.Note = resolved.acting, resolved.enforced, resolved.plan, req.note(resolved)
	outlook.Model, outlook.ModelReason = req.model.ID, resolved.modelReason
	return outlook, nil
}

// nextStep completes a step that has not happened yet from the loop's last.
func nextStep(s State, st step.Step, controls policy.Controls) step.Step {
	if st.Model == "" {
		last := s.Last.Shape
		last.Conversation, last.Agent, last.Kind, last.Wire.NewInput = st.Conversation, st.Agent, st.Kind, st.Wire.NewInput
		st = s.Policy.NextPrompt(last, controls)
	}
	st.Loop = cmp.Or(st.Loop, step.Main)
	st.Wire.InBandInHistory = st.Wire.InBandInHistory || s.Last.Plan.InHistory || s.InBand != nil && *s.InBand
	return st
}
