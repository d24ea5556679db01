package advice

import (
	"cmp"
	"slices"
	"time"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

// UsualLifetime stands in for the cache lifetime of a model that the catalog gives none for.
const UsualLifetime = 5 * time.Minute

// assumptions are what no log can show. Every range runs from one set to the other.
type assumptions struct {
	// halfEffect makes a change of level half as strong as on a benchmark.
	halfEffect bool
	// routingCarries lets a routed turn change the context of the turns after it.
	routingCarries bool
	// survives is the share of a cache that is still read after a pause within its lifetime.
	survives float64
	// A compaction writes summary tokens, restarts with kept tokens on top of the opening prompt, and then spends
	// steps and reread tokens on finding its place again.
	summary, kept, reread, steps float64
}

// The hopeful sizes for kept and reread are those of 46 real compactions. The others are guesses.
var (
	cautious = assumptions{halfEffect: true, survives: 0.9, summary: 8000, kept: 30_000, reread: 30_000, steps: 20}
	hopeful  = assumptions{routingCarries: true, survives: 1, summary: 5000, kept: 12_000, reread: 10_000, steps: 5}
)

const (
	// largestOpening bounds the system prompt and tools, which a resumed conversation's first prompt overstates.
	largestOpening = 45_000
	// stepOutput is the tokens that the model writes in a step after a compaction.
	stepOutput = 400
)

// plan is what some actions change in one loop. The zero value changes nothing.
type plan struct {
	ceiling   level.Level
	goal      policy.Goal
	longLived bool
	window    float64
}

func planFor(loop *Loop, actions []Action) (p plan) {
	for _, a := range actions {
		main := loop.Kind == step.Main
		switch {
		case !slices.Contains(a.Clients, loop.Client):
		case a.ID == Level:
			p.ceiling = a.Level
		case a.ID == Routing && main, a.ID == Subagents && !main:
			p.goal = a.Goal
		case a.ID == CacheLifetime && main:
			p.longLived = true
		case a.ID == ContextWindow:
			p.window = float64(a.WindowTokens)
		}
	}
	return p
}

// pick returns the router's part in a request.
func (p plan) pick(r *Request) Pick {
	switch p.goal {
	case policy.Save:
		return r.Save
	case policy.Balanced:
		return r.Balanced
	default:
		return Pick{}
	}
}

// prices are dollars for one token of a request. New is for what it does not read from the cache.
type prices struct{ new, read, output float64 }

func pricesOf(r *Request, context float64, longLived bool) prices {
	const tokensPerPrice = 1e6
	list := r.Model.OnTier(r.Tier).PriceAt(int(context))
	write := list.Write
	if longLived {
		write = list.WriteLong
	}
	if r.Input > 0 {
		write += (list.Input - write) * float64(r.Input) / (float64(r.Input) + float64(r.Written))
	}
	return prices{write / tokensPerPrice, list.Read / tokensPerPrice, list.Output / tokensPerPrice}
}

// logged returns what a request cost as it was sent.
func (r *Request) logged() float64 {
	p := pricesOf(r, r.prompt(), r.LongLived)
	return (r.prompt()-float64(r.Read))*p.new + float64(r.Read)*p.read + float64(r.Output)*p.output
}

func lifetime(model *catalog.Model, long bool) time.Duration {
	if long {
		return cmp.Or(model.LongLifetime, UsualLifetime)
	}
	return cmp.Or(model.ShortLifetime, UsualLifetime)
}

// replay walks a loop under a plan, and works out each request's context, cache and price again.
type replay struct {
	plan
	assumptions
	// opening is the part of the prompt that a compaction leaves alone.
	opening float64
	context float64
	dollars float64
}

// cost returns what the loop would have cost after some actions.
func (l *Loop) cost(actions []Action, assumed assumptions) float64 {
	if l.Kind == step.Side {
		return sum(l.Requests, func(r Request) float64 { return r.logged() })
	}
	p := replay{plan: planFor(l, actions), assumptions: assumed, opening: min(l.Requests[0].prompt(), largestOpening)}
	// A loop that carries on from another starts with what that one left.
	last := &Request{Read: l.Requests[0].Read + l.Requests[0].Lost}
	p.context = last.prompt()
	for start, end := 0, 0; start < len(l.Requests); start = end {
		for end = start + 1; end < len(l.Requests) && !l.Requests[end].StartsTurn; {
			end++
		}
		for i := start; i < end; i++ {
			p.send(&l.Requests[i], last, i == start, float64(end-start))
			last = &l.Requests[i]
		}
	}
	return p.dollars
}

// send adds one request of a turn that had the given number of steps.
func (p *replay) send(r, last *Request, first bool, steps float64) {
	scale, carried := p.scales(r)
	// A turn keeps its first step and the user's prompt at any level, so the other steps bear the whole change.
	times := 1.0
	if first {
		scale.NewTokens, carried = 1, 1
	} else {
		times = max(0, scale.Steps*steps-1) / (steps - 1)
	}

	grew, missed := r.prompt()-last.prompt(), p.missed(r, last)
	// slack is what the log shows written again without being new or lost. It does not grow with the context.
	slack := r.prompt() - float64(r.Read) - float64(r.Lost) - grew
	if grew < 0 {
		shrunk := p.context * r.prompt() / last.prompt()
		if r.Compacted {
			shrunk = min(p.context, r.prompt())
		}
		grew = max(0, slack+grew) * shrunk / max(1, r.prompt())
		p.context, slack, scale.NewTokens, carried = shrunk-grew, 0, 1, 1
	}

	price := pricesOf(r, p.context+grew, r.LongLived || p.longLived)
	if p.window > 0 && p.context > p.window {
		p.compact(price, missed)
		missed = 0
	}
	lost := p.context * missed
	p.dollars += max(0, times*p.context-lost-slack)*price.read +
		(lost+slack+grew*scale.NewTokens)*price.new +
		float64(r.Output)*scale.Output*price.output
	p.context += grew * carried
}

// scales returns what the plan does to a request's work, and to the tokens that it leaves in the context.
func (p *replay) scales(r *Request) (scale Scale, carried float64) {
	usual, sent := r.Level, p.pick(r).Level.Or(r.Level)
	if p.ceiling != level.Unset {
		usual, sent = min(usual, p.ceiling), min(sent, p.ceiling)
	}
	scale, lasting := ScaleBetween(r.Level, sent), ScaleBetween(r.Level, usual)
	if p.halfEffect {
		scale, lasting = scale.Cautious(), lasting.Cautious()
	}
	if p.routingCarries {
		lasting = scale
	}
	return scale, lasting.NewTokens
}

// missed returns the share of the context that a request has to cache again.
func (p *replay) missed(r, last *Request) float64 {
	share := float64(r.Lost) / max(1, min(r.prompt(), last.prompt()))
	switch pause := r.At.Sub(last.At); {
	case p.pick(r).Rewrites:
		return 1
	case !r.Expired:
		return share
	case pause <= lifetime(r.Model, last.LongLived):
		// The model that is run now keeps its cache longer than the logged one did.
		return 0
	case p.longLived && pause <= lifetime(r.Model, true):
		return share * (1 - p.survives)
	default:
		return share
	}
}

// compact pays for the summary, for the new context, and for the steps that it takes to resume work.
func (p *replay) compact(price prices, missed float64) {
	after := p.opening + p.kept + p.reread
	p.dollars += p.context*(missed*price.new+(1-missed)*price.read) + p.summary*price.output
	// About half of the opening prompt is still cached.
	p.dollars += (after - p.opening/2) * price.new
	p.dollars += p.steps * (after*price.read + stepOutput*price.output)
	p.context = after
}

func sum[T any](list []T, value func(T) float64) (total float64) {
	for _, item := range list {
		total += value(item)
	}
	return total
}

// cost returns the bill after some actions. Only routing's part in it is estimated from the judged loops.
func (h History) cost(actions []Action, assumed assumptions) float64 {
	exact := slices.DeleteFunc(slices.Clone(actions), func(a Action) bool { return a.Goal != "" })
	var bill, judged, routed float64
	for _, loop := range h {
		bill += loop.cost(exact, assumed)
		if loop.Weight > 0 && len(exact) < len(actions) {
			part := Loop{Client: loop.Client, Kind: loop.Kind, Requests: loop.Requests[:loop.Routed]}
			judged += loop.Weight * part.cost(exact, assumed)
			routed += loop.Weight * part.cost(actions, assumed)
		}
	}
	if judged == 0 {
		return bill
	}
	return bill * routed / judged
}

// saved returns the percentage of the bill that some actions would save together.
func (h History) saved(actions ...Action) Range { return h.savedAfter(nil, actions...) }

// savedAfter returns how many more points they would save once others have been taken.
func (h History) savedAfter(taken []Action, actions ...Action) Range {
	bill := h.cost(nil, hopeful)
	if bill == 0 {
		return Range{}
	}
	points := NoRange
	for _, assumed := range []assumptions{cautious, hopeful} {
		before := bill
		if len(taken) > 0 {
			before = h.cost(taken, assumed)
		}
		points = points.Including(100 * (before - h.cost(slices.Concat(taken, actions), assumed)) / bill)
	}
	return points
}
