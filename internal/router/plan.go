package router

import (
	"cmp"
	"context"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

// plan decides how the acting choice reaches the provider.
func (r *Router) plan(ctx context.Context, req *request, acting policy.Choice) shift.Plan {
	st, inForce, last := req.facts.Step, req.inForce(acting.Level), req.state.Last.Plan
	switch {
	case acting.Level == level.Unset:
		return shift.Plan{Delivery: shift.None}
	case st.Loop == step.Side || acting.Level == inForce && !req.record.Retry:
		return shift.Plan{Level: inForce, Delivery: shift.None}
	case req.record.Retry && last.Changes() && !last.InHistory && !acting.ByUser && !st.Wire.Fixed:
		// The first attempt may have been cached at its new top level.
		return last
	}
	change := r.change(ctx, req, acting)
	plan := shift.Decide(change)
	if minimum := req.snap(req.state.Policy.Turn.Minimum.Level()); !acting.ByUser && plan.Level < minimum {
		// The user's minimum is worth the lost cache, and a route above it then costs nothing more.
		if change.ByUser = true; !req.model.Known {
			change.Wanted = minimum
		}
		plan = shift.Decide(change)
	}
	if st.Wire.Fixed && plan.Changes() {
		return shift.Plan{Level: inForce, Delivery: shift.Held, Reason: "this request could not be changed"}
	}
	return plan
}

// change describes the move to a choice's level, for the price gate.
func (r *Router) change(ctx context.Context, req *request, choice policy.Choice) shift.Change {
	st, model := req.facts.Step, req.model
	if model.ID == st.Model {
		model.Levels = req.levels
	}
	return shift.Change{
		Wanted:           choice.Level,
		InForce:          req.inForce(choice.Level),
		Usual:            choice.Usual,
		Ceiling:          req.state.Policy.Band(req.facts).Ceiling,
		ByUser:           choice.ByUser,
		OneTask:          choice.OneTask,
		Model:            model,
		Cache:            req.state.Ledger.Expect(req.model, st.Wire, req.record.Time),
		InBand:           req.inBand(),
		InBandInHistory:  st.Wire.InBandInHistory,
		InBandUnset:      st.Wire.InBandUnset,
		NewInput:         st.HasNewInput() || st.Wire.NewInput,
		InBandLosesCache: r.inBandLosesCache(ctx, req.record),
		Budget:           req.settings.ShiftBudget,
	}
}

// inForce returns the level that the request has if the router changes nothing.
func (req *request) inForce(wanted level.Level) level.Level {
	st, ledger := req.facts.Step, req.state.Ledger
	switch {
	case st.Wire.InForce != level.Unset || st.Wire.Unstated:
		return st.Wire.InForce
	case ledger.Model != req.model.ID || st.Loop == step.Side || st.Wire.Fresh:
		return st.ClientLevel
	case wanted == st.ClientLevel && st.ClientLevel != req.state.Last.Shape.ClientLevel:
		// The client is making this change itself, so neither its price nor a miss is ours.
		return st.ClientLevel
	default:
		return ledger.Level.Or(st.ClientLevel)
	}
}

// inBand returns how the request can carry a change inside its history. It goes by the door, else by what
// the client was seen to do, else by the catalog.
func (req *request) inBand() catalog.InBand {
	known := req.facts.Step.Wire.InBand
	if known == nil && req.state.Ledger.Model == req.model.ID {
		known = req.state.InBand
	}
	switch {
	case known == nil:
		return req.model.InBand
	case *known:
		return cmp.Or(req.model.InBand, catalog.WithInput)
	default:
		return ""
	}
}

func (req *request) actsMidTurn() bool {
	return req.facts.Routable() && req.facts.Mode() == policy.Enforce && req.inBand() != catalog.WithInput
}
