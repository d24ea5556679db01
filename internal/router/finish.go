package router

import (
	"context"
	"fmt"
	"slices"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

// Finish notes what became of a decided request, and returns its complete record. It never fails.
// The context should outlive the request: a client that hung up has still used the cache.
func (r *Router) Finish(ctx context.Context, rec record.Record, outcome step.Outcome) (finished record.Record) {
	if rec.Finished {
		return rec
	}
	finished = rec
	defer func() {
		if fault := recover(); fault != nil {
			r.fault("finish", fmt.Errorf("panic: %v", fault))
		}
	}()
	defer r.locks.lock(keyOf(rec))()

	finished = r.late.amend(r.complete(rec, outcome))
	r.Store.SaveRecord(ctx, finished)
	r.saveQuota(ctx, finished)
	r.watch(ctx, finished)
	r.learnLevel(ctx, finished)
	r.learnInBand(ctx, finished, outcome)
	if err := r.settle(ctx, finished, outcome); err != nil {
		r.fault("settle", err)
	}
	return finished
}

func (r *Router) complete(rec record.Record, outcome step.Outcome) record.Record {
	rec.Finished, rec.Status, rec.Usage, rec.RateLimits = true, outcome.Status, outcome.Usage, outcome.RateLimits
	rec.Timings.FirstByte, rec.Timings.Total = outcome.FirstByteMS, milliseconds(r.now().Sub(rec.Time))
	if rec.Loop != step.Side {
		rec.Cache, rec.Recached = rec.Expected.Result(outcome.Usage)
	}
	if outcome.Rejected() && rec.Delivery == shift.Paid {
		rec.ShiftPrice = 0
	}
	if model := r.Settings().Catalog.Lookup(rec.Model, rec.Time); model.Priced() && outcome.Usage != (step.Usage{}) {
		cost := model.Cost(outcome.Usage)
		rec.Cost = &cost
	}
	if outcome.Sent == level.Unset && outcome.Withdrawn == "" || outcome.Sent == rec.Sent {
		return rec
	}

	// The record follows what really went out: a client can cap a level, and a door can withdraw a change.
	untouched := rec.Sent == rec.ClientLevel && !rec.Changed
	rec.Sent = outcome.Sent
	switch {
	case outcome.Withdrawn != "":
		rec.Delivery, rec.Changed, rec.Note = shift.Held, false, policy.NoteWithdrawn
		rec.Reason += "; " + outcome.Withdrawn
	case untouched && rec.Source == policy.SourceClient:
		rec.Wanted = rec.Sent
	case !untouched && rec.Sent != rec.Wanted:
		rec.Delivery, rec.Note = shift.Held, policy.NoteByClient
		rec.Changed = rec.Changed && rec.Sent != rec.ClientLevel
		rec.Reason += fmt.Sprintf("; the client sent %s instead", rec.Sent)
	}
	return rec
}

// settle brings the loop's ledger up to date.
func (r *Router) settle(ctx context.Context, rec record.Record, outcome step.Outcome) error {
	state, err := r.Store.State(ctx, keyOf(rec))
	switch {
	case err != nil:
		return err
	case rec.Loop == step.Side && !outcome.Rejected() && state.Last.Record != "":
		state.Ledger = state.Ledger.Renew(rec.Model, outcome.Usage, rec.Time)
	case state.Last.Record != rec.ID:
		// The state is already that of a later request.
		return nil
	case outcome.Rejected():
		state.Ledger, state.Last.Plan = state.Last.Before, shift.Plan{}
	default:
		state.Ledger = state.Ledger.Settle(outcome)
		state.Policy.Turn.Sent = rec.Sent
		if r.Settings().Policy.Steps == policy.Checkpoint {
			state.Recent = lastOf(append(slices.Clone(state.Recent), outcome.Usage), recentReplies)
		}
		if outcome.InBand != nil {
			state.InBand = outcome.InBand
		}
		if outcome.Withdrawn != "" {
			state.Last.Plan = shift.Plan{}
		}
		if outcome.Withdrawn != "" && rec.Loop == step.Subagent && !rec.Expected.Warm {
			// Its start went to the client's own model, and its cache is there now.
			state.Ledger.Model = state.Last.Shape.Model
		}
	}
	r.Store.SaveState(ctx, keyOf(rec), state)
	return nil
}
