package router

import (
	"context"
	"math/rand/v2"
	"time"

	"effort/internal/catalog"
	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/store/row"
)

// request is one step on its way through the router.
type request struct {
	settings Settings
	facts    policy.Facts
	// model is the client's, until resolve has chosen the one that the request goes to.
	model catalog.Model
	// levels are those that the client's model can be sent.
	levels []level.Level
	state  State
	record record.Record
	// stale says that a late answer came after a newer one, or after its turn.
	stale bool
	// fromMemory says that the store could not be read, so the state is what this process last knew.
	fromMemory bool
}

// resolution is what a request should do, and why.
type resolution struct {
	acting, enforced policy.Choice
	plan             shift.Plan
	// modelReason says why the request does, or does not, go to another model.
	modelReason string
}

func (r *Router) decide(ctx context.Context, st step.Step, rec record.Record) Decision {
	req, err := r.open(ctx, st, rec)
	if req.fromMemory = err != nil; req.fromMemory {
		r.fault("load state", err)
	}
	req.record.Retry = st.Loop != step.Side && st.ID != "" && st.ID == req.state.Last.Step
	if !req.record.Retry && st.Loop != step.Side {
		r.advance(ctx, req)
	}
	resolved := r.resolve(ctx, req)
	req.describe(resolved)
	r.tellIfUnrouted(ctx, req)

	decision := Decision{Record: req.record, Plan: resolved.plan, ActsMidTurn: req.actsMidTurn(), Lease: max(1, req.state.Policy.Turn.Lease.Left)}
	if owed := req.owed(resolved.acting, resolved.plan.Level); resolved.plan.Changes() && owed != req.inForce(resolved.acting.Level) {
		decision.Owed = owed
	}
	if st.Loop != step.Side {
		decision.Notice, req.state.Notice = req.state.Notice, ""
		req.remember(resolved)
		r.Store.SaveState(ctx, keyOf(rec), req.state)
		decision.Urgent = !req.record.Retry && (st.HasNewInput() || st.FailedTools() > 0) || resolved.plan.Changes() || !req.record.Expected.Warm
	}
	return decision
}

// open loads what the step is decided from. A fork starts with the state of the conversation that it came from.
// After an error the request is still whole.
func (r *Router) open(ctx context.Context, st step.Step, rec record.Record) (*request, error) {
	req := new(request)
	state := &req.state
	var err error
	if !st.Wire.NewName {
		*state, req.facts.Controls, err = r.Store.Load(ctx, Key{Conversation: st.Conversation, Agent: st.Agent})
	}
	if err == nil && state.Last.Record == "" && state.Policy.Turn.Number == 0 && st.Parent != "" {
		*state, err = r.Store.State(ctx, Key{Conversation: st.Parent})
		state.Last = row.Attempt{Shape: state.Last.Shape}
		state.Ledger = state.Ledger.Fork(st.Model, st.Wire)
	}
	req.settings, req.record = r.SettingsFor(st.Conversation, st.Dir), rec
	req.facts.Settings = req.settings.Policy
	r.setStep(ctx, req, st)
	return req, err
}

func (r *Router) setStep(ctx context.Context, req *request, st step.Step) {
	req.model = req.settings.Catalog.Lookup(st.Model, req.record.Time)
	// A client that is saved at a level which the model lacks sends the nearest one.
	if st.SavedLevel != level.Unset {
		st.SavedLevel = st.SavedLevel.Snap(req.model.Levels, st.ClientLevel)
	}
	req.facts.Step, req.facts.Levels = st, req.model.Levels
	req.levels = r.levelsFor(ctx, st, req.model, req.record.Time)
}

// advance asks the classifier whatever the step calls for, and moves the policy's state on.
func (r *Router) advance(ctx context.Context, req *request) {
	st := req.facts.Step
	r.matchCorrection(ctx, req)
	if st.StartsTurn() && st.Loop == step.Subagent {
		r.meetParent(ctx, req)
	} else if st.StartsTurn() && req.settings.Policy.Trial > 0 {
		r.enterTrial(ctx, req)
	}
	if req.state.Policy.JudgesTask(req.facts) {
		r.judgeTask(ctx, req)
		return
	}
	if !req.facts.Routable() {
		req.state.Policy = policy.Advance(req.state.Policy, req.facts)
		return
	}
	checkpoints := req.settings.Policy.Steps == policy.Checkpoint
	if st.HasNewInput() || st.FailedTools() > 0 || checkpoints {
		req.facts.QuotaNear = r.quotaNear(ctx, req.record)
	}

	started := time.Now()
	service, remote := req.settings.Classifier.(classify.Service)
	var seen turnText
	if remote || checkpoints {
		seen = r.texts.add(keyOf(req.record), st)
	}
	if remote {
		r.consult(ctx, req, service, seen)
	} else {
		req.facts.Answers, _ = r.ask(ctx, req.settings, st, previousExchange(st))
		req.state.Policy = policy.Advance(req.state.Policy, req.facts)
	}
	if checkpoints {
		r.checkpoint(ctx, req, seen)
	}
	req.record.Timings.Classify = milliseconds(time.Since(started))
}

// resolve chooses the request's model and level, and plans their delivery. It asks no classifier.
func (r *Router) resolve(ctx context.Context, req *request) resolution {
	var resolved resolution
	resolved.acting, resolved.enforced = policy.Choose(req.state.Policy, req.facts)
	resolved.modelReason = req.chooseModel(resolved.acting)
	resolved.acting, resolved.enforced = req.fit(resolved.acting), req.fit(resolved.enforced)
	if req.fromMemory && !resolved.acting.ByUser {
		resolved.acting = req.withoutStore(resolved.acting)
		resolved.enforced = resolved.acting
	}
	if req.facts.Step.Wire.Unstated && resolved.acting.Source == policy.SourceClient {
		// The client's own level is none, so nothing is added.
		resolved.acting.Level = level.Unset
	}
	req.record.Expected = req.state.Ledger.Expect(req.model, req.facts.Step.Wire, req.record.Time)
	resolved.plan = r.plan(ctx, req, resolved.acting)
	return resolved
}

// remember moves the state on to just after the request has left.
func (req *request) remember(resolved resolution) {
	state, st := &req.state, req.facts.Step
	if state.Ledger.Model != req.model.ID {
		state.InBand = nil
	}
	state.Policy = state.Policy.Delivered(resolved.acting, resolved.plan.Level)
	state.Settings = req.settings.saved()
	state.Last = row.Attempt{Step: st.ID, Record: req.record.ID, Shape: st.Shape(), Plan: resolved.plan, Before: state.Ledger}
	state.Last.Shape.Wire.Unstated = st.Wire.Unstated && resolved.plan.Level == level.Unset
	state.Ledger = state.Ledger.Open(req.model, st.Wire, resolved.plan.Level, req.record.Time)
}

func (r *Router) draw() float64 {
	if r.Draw == nil {
		return rand.Float64()
	}
	return r.Draw()
}
