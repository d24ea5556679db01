package router

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"effort/internal/catalog"
	"effort/internal/level"
	"effort/internal/policy"
	"effort/internal/record"
	"effort/internal/shift"
	"effort/internal/step"
)

// request is one step on its way through the router.
type request struct {
	settings Settings
	facts    policy.Facts
	model    catalog.Model
	state    State
	record   record.Record
}

func (r *Router) decide(ctx context.Context, st step.Step, rec record.Record) (Decision, error) {
	state, controls, err := r.load(ctx, st)
	if err != nil {
		return Decision{}, err
	}
	settings := r.Settings()
	req := &request{settings: settings, model: settings.Catalog.Lookup(st.Model, rec.Time), state: state, record: rec}
	// A client that is saved at a level which the model lacks sends the nearest one.
	if st.SavedLevel != level.Unset {
		st.SavedLevel = st.SavedLevel.Snap(req.model.Levels, st.ClientLevel)
	}
	req.facts = policy.Facts{Step: st, Settings: settings.Policy, Controls: controls}
	req.record.Retry = st.Loop != step.Side && st.ID != "" && st.ID == state.Last.Step
	if !req.record.Retry {
		r.advance(ctx, req)
	}

	acting, enforced := policy.Choose(req.state.Policy, req.facts)
	acting.Level, enforced.Level = req.snap(acting.Level), req.snap(enforced.Level)
	req.record.Expected = req.state.Ledger.Expect(req.model, st.Wire, rec.Time)
	plan := r.plan(ctx, req, acting)
	req.describe(acting, enforced, plan)

	decision := Decision{Record: req.record, Plan: plan, ActsMidTurn: req.actsMidTurn()}
	if st.Loop != step.Side {
		req.remember(acting, plan)
		r.Store.SaveState(ctx, keyOf(rec), req.state)
		decision.Urgent = st.HasNewInput() || hasFailure(st) || plan.Changes() || !req.record.Expected.Warm
	}
	return decision, nil
}

// load returns the step's state. A fork starts with the state of the conversation that it came from.
func (r *Router) load(ctx context.Context, st step.Step) (State, policy.Controls, error) {
	state, controls, err := r.Store.Load(ctx, Key{st.Conversation, st.Agent})
	if err == nil && state.Last.Record == "" && st.Parent != "" {
		state, _, err = r.Store.Load(ctx, Key{Conversation: st.Parent})
		state.Last = Attempt{ClientLevel: state.Last.ClientLevel}
	}
	return state, controls, err
}

// advance asks about the step's new text and moves the policy's state on.
func (r *Router) advance(ctx context.Context, req *request) {
	st := req.facts.Step
	if req.facts.Routable() && st.HasNewInput() {
		started := time.Now()
		req.facts.Answers = r.ask(ctx, req.settings.Classifier, st)
		req.record.Timings.Classify = milliseconds(time.Since(started))
	}
	if req.facts.Routable() && (st.HasNewInput() || hasFailure(st)) {
		req.facts.QuotaNear = r.quotaNear(ctx, req.record)
	}
	req.state.Policy = policy.Advance(req.state.Policy, req.facts)
}

func hasFailure(st step.Step) bool {
	return slices.ContainsFunc(st.Tools, func(tool step.Tool) bool { return tool.Result == step.Failed })
}

func (req *request) snap(l level.Level) level.Level {
	return l.Snap(req.model.Levels, req.facts.Step.ClientLevel)
}

// inForce returns the level that the request has if the router changes nothing.
func (req *request) inForce(wanted level.Level) level.Level {
	st, ledger := req.facts.Step, req.state.Ledger
	switch {
	case st.Wire.InForce != level.Unset:
		return st.Wire.InForce
	case ledger.Model != req.model.ID || st.Loop == step.Side || st.Wire.Fresh:
		return st.ClientLevel
	case wanted == st.ClientLevel && st.ClientLevel != req.state.Last.ClientLevel:
		// The client is making this change itself, so neither its price nor a miss is ours.
		return st.ClientLevel
	default:
		return ledger.Level.Or(st.ClientLevel)
	}
}

// inBand returns how the request can carry a change inside its history. The door knows best, then what
// the client was seen to do, then the catalog.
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

// plan decides how the acting choice reaches the provider.
func (r *Router) plan(ctx context.Context, req *request, acting policy.Choice) shift.Plan {
	st, inForce := req.facts.Step, req.inForce(acting.Level)
	last := req.state.Last.Plan
	switch {
	case st.ClientLevel == level.Unset:
		return shift.Plan{Delivery: shift.None}
	case st.Loop == step.Side || acting.Level == inForce && !req.record.Retry:
		return shift.Plan{Level: inForce, Delivery: shift.None}
	case req.record.Retry && last.Changes() && !last.InHistory && !acting.ByUser && !st.Wire.Fixed:
		// The first attempt may have been cached at its new top level.
		return last
	}
	plan := shift.Decide(shift.Change{
		Wanted:           acting.Level,
		InForce:          inForce,
		Usual:            acting.Usual,
		ByUser:           acting.ByUser,
		Model:            req.model,
		Cache:            req.record.Expected,
		InBand:           req.inBand(),
		InBandInHistory:  st.Wire.InBandInHistory,
		NewInput:         st.HasNewInput(),
		InBandLosesCache: r.inBandLosesCache(ctx, req.record),
		Budget:           req.settings.ShiftBudget,
	})
	if st.Wire.Fixed && plan.Changes() {
		return shift.Plan{Level: inForce, Delivery: shift.Held, Reason: "this request could not be changed"}
	}
	return plan
}

// describe fills the record in from the choices and the plan.
func (req *request) describe(acting, enforced policy.Choice, plan shift.Plan) {
	rec, st, turn := &req.record, req.facts.Step, req.state.Policy.Turn
	rec.Mode, rec.Goal, rec.Turn = req.facts.Mode(), req.settings.Policy.Goal, turn.Number
	rec.Usual, rec.Wanted, rec.Source, rec.Reason = enforced.Usual, enforced.Level, enforced.Source, enforced.Reason
	rec.Sent, rec.Delivery, rec.Changed, rec.ShiftPrice = plan.Level, plan.Delivery, plan.Changes(), plan.Price
	rec.Note = note(acting, enforced, plan)
	if plan.Reason != "" {
		rec.Reason = fmt.Sprintf("%s; %s", rec.Reason, plan.Reason)
	}
	if st.Loop == step.Side {
		rec.Wanted = plan.Level
	}
	if st.Loop != step.Main {
		return
	}
	rec.Failures, rec.Raises = len(turn.Failures), enforced.Raises
	answers := req.facts.Answers
	if rec.Verdict = answers.Prompt; rec.Verdict == nil && len(answers.Messages) > 0 {
		rec.Verdict = &answers.Messages[len(answers.Messages)-1]
	}
	if excerpt := req.settings.Excerpt; excerpt != nil && st.HasNewInput() && rec.Mode != policy.Off {
		rec.Prompt = excerpt(cmp.Or(st.Text, strings.Join(st.Messages, "\n")))
	}
}

// note returns the short reason to show beside the level that goes out.
func note(acting, enforced policy.Choice, plan shift.Plan) policy.Note {
	switch {
	case plan.Waits && acting.Level > plan.Level:
		return policy.NoteNextInput
	case plan.Waits:
		return policy.NoteActiveWork
	case plan.Level != acting.Level && plan.Delivery != shift.None:
		return policy.NoteCache
	case acting.Note != "":
		return acting.Note
	case enforced.Level != acting.Level:
		return policy.RouterNote(enforced.Level.String())
	case acting.Source != enforced.Source && !enforced.Note.IsRouters():
		// In shadow mode nothing was raised or held, so only what the router says of itself is true.
		return ""
	default:
		return enforced.Note
	}
}

// remember moves the state on to just after the request has left.
func (req *request) remember(acting policy.Choice, plan shift.Plan) {
	state, st := &req.state, req.facts.Step
	if state.Ledger.Model != req.model.ID {
		state.InBand = nil
	}
	state.Policy = state.Policy.Delivered(acting, plan.Level)
	state.Last = Attempt{Step: st.ID, Record: req.record.ID, ClientLevel: st.ClientLevel, Plan: plan, Before: state.Ledger}
	state.Ledger = state.Ledger.Open(req.model, st.Wire, plan.Level, req.record.Time)
}
