package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"effort/internal/catalog"
	"effort/internal/client/transcript"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

var (
	goals       = [...]policy.Goal{policy.Save, policy.Balanced, policy.Quality}
	fixedLevels = [...]level.Level{level.Low, level.Medium, level.High, level.XHigh}
)

// CacheKept names the estimate for goal save on models that change level without losing the cache.
const CacheKept = "save, cache kept"

// scenarios names the estimates. The constants below are indexes into it.
var scenarios = [cleanSteps + 1]string{
	"goal save", "goal balanced", "goal quality", CacheKept,
	"fixed low", "fixed medium", "fixed high", "fixed xhigh", "low on clean steps",
}

const (
	cacheKept  = len(goals)
	firstFixed = cacheKept + 1
	cleanSteps = firstFixed + len(fixedLevels)
)

// entry is one replayed request. It holds none of the conversation's text.
type entry struct {
	at                          time.Time
	took                        time.Duration
	client, conversation, model string
	usage                       step.Usage
	limits                      []step.RateLimit
	cost                        costs
	priced                      bool
	assumedFrom                 string
	// level is the one that the request had. assumed says that the log did not record it.
	level   level.Level
	assumed bool
	loss    loss

	// judged is the classifier's level for the request's turn, and startsTurn marks the turn's first request.
	judged     level.Level
	startsTurn bool
	// wanted and delivery are the router's, under the user's goal.
	wanted   level.Level
	delivery shift.Delivery
	would    [len(scenarios)]alternative
}

// alternative is a request under a scenario: its level, and the dollars of cache that reaching it would lose.
type alternative struct {
	level   level.Level
	rewrite float64
}

type costs struct{ input, write, read, output float64 }

func (c costs) total() float64 { return c.input + c.write + c.read + c.output }

func costsOf(model catalog.Model, u step.Usage) costs {
	// The whole prompt sets the price of each part.
	flat := catalog.Model{Price: model.OnTier(u.Tier).PriceAt(u.Prompt())}
	return costs{
		input:  flat.Cost(step.Usage{Input: u.Input}),
		write:  flat.Cost(step.Usage{CacheWrite: u.CacheWrite, CacheWriteLong: u.CacheWriteLong}),
		read:   flat.Cost(step.Usage{CacheRead: u.CacheRead}),
		output: flat.Cost(step.Usage{Output: u.Output}),
	}
}

// replay follows one file's conversations through a router for each goal.
type replay struct {
	settings     router.Settings
	now          time.Time
	conversation string
	routers      [len(goals)]*router.Router
	loops        map[string]*loop
}

// loop is what a main loop or a subagent carries from one request to the next.
type loop struct {
	cache  cacheState
	judged level.Level
	// lowered says that the last request ran at low because it was a clean step.
	lowered bool
}

// open forgets the last conversation, so that memory does not grow with the number of them.
func (r *replay) open(conversation string) {
	r.conversation, r.loops = conversation, map[string]*loop{}
	for i, goal := range goals {
		settings := r.settings
		settings.Policy.Goal = goal
		r.routers[i] = &router.Router{
			Settings: func() router.Settings { return settings },
			Store:    &router.Memory{},
			Now:      func() time.Time { return r.now },
		}
	}
}

func (r *replay) step(ctx context.Context, request transcript.Request) *entry {
	st, usage := request.Step, request.Outcome.Usage
	if r.loops == nil || st.Conversation != r.conversation {
		r.open(st.Conversation)
	}
	model := r.settings.Catalog.Lookup(st.Model, request.Time)
	e := &entry{
		at: request.Time, took: request.Duration, client: st.Client, conversation: st.Conversation,
		model: cmp.Or(st.Model, "unnamed"), usage: usage, limits: request.Outcome.RateLimits,
		cost: costsOf(model, usage), priced: model.Priced(), assumedFrom: model.AssumedFrom, level: st.ClientLevel.Or(model.DefaultIn(st.Client)),
	}
	e.assumed, st.ClientLevel = e.level != st.ClientLevel, e.level

	state := slot(r.loops, st.Agent)
	if st.Loop != step.Side {
		e.loss = state.cache.advance(model, st, request)
	}
	// A change that restarts the cache writes again what this request in fact read.
	rewrite := state.cache.price(model, usage, usage.CacheRead)
	for i := range e.would {
		e.would[i].level = e.level
	}
	if e.level < level.Low {
		return e
	}
	r.route(ctx, e, st, request, state, rewrite)
	for i, fixed := range fixedLevels {
		e.would[firstFixed+i].level = fixed.Snap(model.Levels, e.level)
	}
	if st.Loop == step.Main {
		e.would[cleanSteps] = state.lowerIfClean(st, model, rewrite)
	}
	return e
}

func (r *replay) route(ctx context.Context, e *entry, st step.Step, request transcript.Request, state *loop, rewrite float64) {
	if st.StartsTurn() {
		state.judged = level.Unset
	}
	for i, live := range r.routers {
		r.now = request.Time
		rec := live.Decide(ctx, st).Record
		r.now = request.Time.Add(request.Duration)
		live.Finish(ctx, rec, request.Outcome)

		e.would[i].level = rec.Sent.Or(e.level)
		if rec.Delivery == shift.Paid {
			e.would[i].rewrite = rewrite
		}
		if goals[i] == policy.Save {
			e.would[cacheKept].level = rec.Wanted.Or(e.level)
		}
		if goals[i] != r.settings.Policy.Goal || st.Loop != step.Main {
			continue
		}
		e.wanted, e.delivery = rec.Wanted, rec.Delivery
		if st.Kind == step.Prompt && rec.Verdict != nil && !rec.Unfamiliar {
			e.startsTurn, state.judged = true, rec.Level(r.settings.Policy.Threshold)
		}
	}
	e.judged = state.judged
}

// lowerIfClean is the rule that has no price gate: low after tool results with no failure, else the client's level.
func (l *loop) lowerIfClean(st step.Step, model catalog.Model, rewrite float64) alternative {
	low := level.Low.Snap(model.Levels, st.ClientLevel)
	failed := func(tool step.Tool) bool { return tool.Result == step.Failed || tool.Result == step.Excused }
	lower := low != st.ClientLevel && len(st.Tools) > 0 && !st.HasNewInput() && !slices.ContainsFunc(st.Tools, failed)
	would := alternative{level: st.ClientLevel}
	if lower {
		would.level = low
	}
	keepsCache := model.InBand == catalog.AnyStep && (st.Wire.InBand == nil || *st.Wire.InBand)
	if lower != l.lowered && !keepsCache {
		would.rewrite = rewrite
	}
	l.lowered = lower
	return would
}
