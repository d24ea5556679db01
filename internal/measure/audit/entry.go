package audit

import (
	"cmp"
	"slices"
	"time"

	"effort/internal/catalog"
	"effort/internal/client/transcript"
	"effort/internal/measure/advice"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

// entry is one request, priced. It holds none of the conversation's text.
type entry struct {
	key                             transcript.Key
	at                              time.Time
	took                            time.Duration
	path, project                   string
	client, conversation, model     string
	loop                            step.Loop
	agent, agentType                string
	typed, startsTurn, needsJudging bool
	usage                           step.Usage
	limits                          []step.RateLimit
	cost                            costs
	priced                          bool
	assumedFrom                     string
	// level is the one that the request had. assumed says that the log did not record it.
	level   level.Level
	assumed bool

	loss                 loss
	compacted, longLived bool
	// rewrite is the dollars that a change which restarts the cache would cost here.
	rewrite float64
	// would is filled in for the scenarios from firstFixed on by reading, and for the others by routing.
	would [len(scenarios)]alternative
}

// routable reports whether the request is a typed prompt that the router could be asked about.
func (e *entry) routable() bool { return e.typed && e.level >= level.Low }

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

// reading follows one file's conversations, and works out all that needs no classifier.
type reading struct {
	catalog      router.Catalog
	conversation string
	loops        map[string]*loop
	dir, project string
}

// loop is what a main loop or a subagent carries from one request to the next.
type loop struct {
	cache cacheState
	// lowered says that the last request ran at low because it was a clean step.
	lowered bool
}

func (r *reading) step(request transcript.Request) *entry {
	st, usage := request.Step, request.Outcome.Usage
	if r.loops == nil || st.Conversation != r.conversation {
		r.conversation, r.loops = st.Conversation, map[string]*loop{}
	}
	if r.project == "" || st.Dir != r.dir {
		r.dir, r.project = st.Dir, projectOf(st.Dir)
	}
	model := r.catalog.Lookup(st.Model, request.Time)
	e := &entry{
		key: request.Key, at: request.Time, took: request.Duration, path: request.Path, project: r.project,
		client: st.Client, conversation: st.Conversation, model: cmp.Or(st.Model, unnamed),
		loop: st.Loop, agent: st.Agent, agentType: st.AgentType, startsTurn: st.StartsTurn(),
		usage: usage, limits: request.Outcome.RateLimits, cost: costsOf(model, usage), priced: model.Priced(),
		assumedFrom: model.AssumedFrom, level: st.ClientLevel.Or(model.DefaultIn(st.Client)),
	}
	e.assumed, st.ClientLevel = e.level != st.ClientLevel, e.level
	e.typed = st.Loop == step.Main && st.Kind == step.Prompt
	e.needsJudging = st.HasNewInput() && e.level >= level.Low

	state := slot(r.loops, st.Agent)
	if st.Loop != step.Side {
		e.compacted = st.Wire.Window != state.cache.window
		e.loss = state.cache.advance(model, st, request)
	}
	e.longLived = state.cache.lifetime > cmp.Or(model.ShortLifetime, advice.UsualLifetime)
	// A change that restarts the cache writes again what this request in fact read.
	e.rewrite = state.cache.price(model, usage, usage.CacheRead)
	for i := range e.would {
		e.would[i].level = e.level
	}
	if e.level < level.Low {
		return e
	}
	for i, fixed := range fixedLevels {
		e.would[firstFixed+i].level = fixed.Snap(model.Levels, e.level)
	}
	if st.Loop == step.Main {
		e.would[cleanSteps] = state.lowerIfClean(st, model, e.rewrite)
	}
	return e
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
