package audit

import (
	"context"
	"time"

	"effort/internal/client/transcript"
	"effort/internal/measure/advice"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

// routed is a request that has been through the router.
type routed struct {
	*entry
	weight float64
	// judged is the classifier's level for the request's turn, and opensTurn marks that turn's first request.
	judged    level.Level
	opensTurn bool
	// wanted and delivery are the router's, under the user's goal.
	wanted   level.Level
	delivery shift.Delivery
}

// routing follows one file's conversations through a router for each goal on the logged models, and through
// two more on the models that the user runs now.
type routing struct {
	settings       router.Settings
	now            time.Time
	conversation   string
	logged         [len(goals)]*router.Router
	save, balanced *router.Router
	judged         level.Level
}

// open forgets the last conversation, so that memory does not grow with the number of them.
func (r *routing) open(conversation string) {
	with := func(goal policy.Goal, subagents policy.Subagents) *router.Router {
		settings := r.settings
		settings.Policy.Goal, settings.Policy.Subagents = goal, subagents
		return &router.Router{Settings: func() router.Settings { return settings }, Store: &router.Memory{}, Now: func() time.Time { return r.now }}
	}
	r.conversation, r.judged = conversation, level.Unset
	r.save, r.balanced = with(policy.Save, policy.SubagentsAuto), with(policy.Balanced, policy.SubagentsOff)
	for i, goal := range goals {
		r.logged[i] = with(goal, r.settings.Policy.Subagents)
	}
}

// step routes a request, and writes the picks into the one that the advice will replay.
func (r *routing) step(ctx context.Context, request transcript.Request, e *entry, want sampled) *routed {
	result := &routed{entry: e, weight: want.weight}
	if r.save == nil || e.conversation != r.conversation {
		r.open(e.conversation)
	}
	if e.level < level.Low {
		return result
	}
	request.Step.ClientLevel = e.level
	r.routeAsLogged(ctx, request, result)

	if current := want.request.Model.ID; current != e.model {
		// What the client could do on the logged model says nothing of this one.
		request.Step.Model, request.Step.Wire.InBand = current, nil
	}
	pick := func(live *router.Router) advice.Pick {
		rec := r.send(ctx, live, request)
		return advice.Pick{Level: rec.Sent, Rewrites: rec.Delivery == shift.Paid}
	}
	want.request.Judged, want.request.Save, want.request.Balanced = result.judged, pick(r.save), pick(r.balanced)
	return result
}

func (r *routing) routeAsLogged(ctx context.Context, request transcript.Request, result *routed) {
	main := result.loop == step.Main
	if main && result.startsTurn {
		r.judged = level.Unset
	}
	for i, live := range r.logged {
		rec := r.send(ctx, live, request)
		result.would[i].level = rec.Sent.Or(result.level)
		if rec.Delivery == shift.Paid {
			result.would[i].rewrite = result.rewrite
		}
		if goals[i] == policy.Save {
			result.would[cacheKept].level = rec.Wanted.Or(result.level)
		}
		if goals[i] != r.settings.Policy.Goal || !main {
			continue
		}
		result.wanted, result.delivery = rec.Wanted, rec.Delivery
		if result.typed && rec.Verdict != nil && !rec.Unfamiliar {
			result.opensTurn, r.judged = true, rec.Level(r.settings.Policy.Threshold)
		}
	}
	if result.agent == "" {
		result.judged = r.judged
	}
}

func (r *routing) send(ctx context.Context, live *router.Router, request transcript.Request) record.Record {
	r.now = request.Time
	rec := live.Decide(ctx, request.Step).Record
	r.now = request.Time.Add(request.Duration)
	live.Finish(ctx, rec, request.Outcome)
	return rec
}
