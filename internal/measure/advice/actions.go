package advice

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

// These are judgements, not measurements.
const (
	// EnoughTurns is the fewest judged turns that say what a user's work is like.
	EnoughTurns = 20
	// Up to littleHardWork, as a share of requests, medium will do.
	littleHardWork = 0.25
	// Raising is not brought up for clients with up to this share of the bill.
	minorClient = 0.1
)

// RoutingRisk is the risk to quality of routing with the goal save.
const RoutingRisk = "Some. A turn that only looks easy gets less thought, and may need a second try."

// windows are the sizes that are tried. Under 200k tokens compacting can cost more than it saves.
var windows = []int{200_000, 300_000, 400_000}

// candidates returns the best form of each action, for the clients on which it would save something.
func (h History) candidates(options Options) []Action {
	actions := []Action{h.lowerLevel(), h.longerLifetime(options.Settable), h.smallerWindow(options.Settable)}
	if h.judgedTurns() >= EnoughTurns {
		actions = append(actions, h.routing())
	}
	actions = append(actions, h.subagents())
	return slices.DeleteFunc(actions, func(a Action) bool { return len(a.Clients) == 0 })
}

// where gives the action to each of the clients that fits, and whose own bill it would surely lower.
func (h History) where(a Action, clients []string, fits func(client string) bool) Action {
	for _, client := range clients {
		alone := a
		if alone.Clients = []string{client}; fits(client) && h.of(client).saved(alone).Low > 0 {
			a.Clients = append(a.Clients, client)
		}
	}
	return a
}

func anyClient(string) bool { return true }

// lowerLevel goes to high, which loses little, or to medium for work that is seldom hard.
func (h History) lowerLevel() Action {
	a := h.leaveXHigh()
	a.Risk = "Small."
	if len(a.Clients) > 0 {
		a.Why = fmt.Sprintf("You mostly run at %s, which takes more steps and tokens than high.", h.UsualLevel(a.Clients[0]))
	}
	medium := h.where(Action{ID: Level, Level: level.Medium}, h.clients(), func(client string) bool {
		own := h.of(client)
		return h.UsualLevel(client) >= level.High && own.judgedTurns() >= EnoughTurns && own.hardWork() <= littleHardWork
	})
	if len(medium.Clients) > 0 && h.saved(medium).Middle() > h.saved(a).Middle() {
		a = medium
		a.Why = fmt.Sprintf("Only %.0f%% of your work is on turns that look hard.", 100*h.of(a.Clients...).hardWork())
		a.Risk = "Real on hard turns."
	}
	if len(a.Clients) > 0 {
		lost := h.successGained(a.Clients, func(level.Level) level.Level { return a.Level }).Times(-1)
		a.Risk += fmt.Sprintf(" On benchmarks, %s solves %.0f to %.0f fewer of 100 hard tasks.", a.Level, max(0, lost.Low), max(0, lost.High))
		a.Title, a.AssumedLevel = "Make "+a.Level.String()+" your usual level", h.of(a.Clients...).mostlyAssumed()
	}
	return a
}

func (h History) leaveXHigh() Action {
	return Action{ID: Level, Level: level.High, Clients: slices.DeleteFunc(h.clients(), func(client string) bool { return h.UsualLevel(client) <= level.High })}
}

// beforeRouting returns the step from xhigh to high, if that pays by itself. The router would take it on most turns,
// but that saving needs no router, so it counts only for Level.
func (h History) beforeRouting() []Action {
	if simpler := h.leaveXHigh(); len(simpler.Clients) > 0 && pays(h.saved(simpler)) {
		return []Action{simpler}
	}
	return nil
}

// credit returns what an action saves.
func (h History) credit(a Action) Range {
	if a.Goal != "" {
		return h.savedAfter(h.beforeRouting(), a)
	}
	return h.saved(a)
}

func (h History) routing() Action {
	a := h.where(Action{
		ID: Routing, Goal: policy.Save, Title: "Run easy turns at a lower level",
		Risk: RoutingRisk,
	}, h.clients(), anyClient)
	highest := level.Max
	if len(h.beforeRouting()) > 0 {
		a.Title, highest = "Run easy turns below high", level.High
	}
	own := h.of(a.Clients...).ofKind(step.Main)
	lowered := own.share(func(r *Request) bool { return r.Typed }, func(r *Request) bool { return r.Save.Level < min(r.Level, highest) })
	a.Why, a.AssumedLevel = fmt.Sprintf("%.0f%% of your turns look easy enough for that.", 100*lowered), own.mostlyAssumed()
	return a
}

func (h History) subagents() Action {
	a := h.where(Action{
		ID: Subagents, Goal: policy.Save, Title: "Give each subagent its own level",
		Risk: "Small. Only one that searches or reads goes to low. This switches routing on, so easy turns run lower too.",
	}, h.clients(), anyClient)
	own := h.of(a.Clients...).ofKind(step.Subagent)
	a.Why = fmt.Sprintf("Subagents are %.0f%% of your bill, and even a search runs at your level.", h.percentOfBill(own, anyRequest))
	a.AssumedLevel = own.mostlyAssumed()
	return a
}

func (h History) longerLifetime(clients []string) Action {
	a := h.where(Action{
		ID: CacheLifetime, LifetimeSeconds: int(time.Hour.Seconds()), Title: "Keep the cache for an hour", Safe: true,
		Risk: "None. The model sees the same text.",
	}, clients, func(client string) bool {
		habits := h.habits(client)
		short := slices.DeleteFunc(slices.Clone(habits), func(r *Request) bool { return r.LongLived || r.Model.LongLifetime != time.Hour })
		return 2*len(short) > len(habits)
	})
	pauses := 0
	for _, loop := range h.of(a.Clients...).ofKind(step.Main) {
		for i, r := range loop.Requests[1:] {
			if r.Expired && r.At.Sub(loop.Requests[i].At) <= time.Hour {
				pauses++
			}
		}
	}
	a.Why = fmt.Sprintf("A short pause made you pay again for the whole conversation %s.", times(pauses))
	return a
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

// smallerWindow takes the size that saves most on cautious assumptions.
func (h History) smallerWindow(clients []string) (best Action) {
	most := 0.0
	for _, size := range windows {
		over := func(r *Request) bool { return r.prompt() > float64(size) }
		a := h.where(Action{
			ID: ContextWindow, WindowTokens: size, Title: fmt.Sprintf("Compact conversations at %dk tokens", size/1000),
			Risk: "Some. Long conversations are summarised sooner, at times in mid-task, and a summary can drop an instruction.",
		}, clients, func(client string) bool {
			return slices.ContainsFunc(h.of(client).latest(month), over)
		})
		if len(a.Clients) == 0 {
			continue
		}
		if saved := h.saved(a).Low; saved > most {
			a.Why = fmt.Sprintf("Requests over that size are %.0f%% of your bill.", h.percentOfBill(h.of(a.Clients...), over))
			best, most = a, saved
		}
	}
	return best
}

// raise prices goal balanced on the clients that run at low or medium.
func (h History) raise(monthlyUSD float64) *Raise {
	clients := slices.DeleteFunc(h.clients(), func(client string) bool {
		usual := h.UsualLevel(client)
		return usual != level.Low && usual != level.Medium
	})
	own := h.of(clients...).ofKind(step.Main)
	raised := own.share(func(r *Request) bool { return r.StartsTurn }, func(r *Request) bool { return r.Balanced.Level > r.Level })
	if raised == 0 || own.cost(nil, hopeful) <= minorClient*h.cost(nil, hopeful) {
		return nil
	}
	cost := h.saved(Action{ID: Routing, Goal: policy.Balanced, Clients: clients}).Times(-1)
	return &Raise{
		Goal: policy.Balanced, Clients: clients, HardTurnsPercent: 100 * raised,
		SuccessPoints: h.successGained(clients, func(usual level.Level) level.Level { return usual + 1 }),
		CostPercent:   cost, MonthlyUSD: cost.Times(monthlyUSD / 100),
		AssumedLevel: own.mostlyAssumed(),
	}
}

// successGained returns the benchmark points that the clients' models gain on leaving their usual level.
func (h History) successGained(clients []string, to func(usual level.Level) level.Level) Range {
	points := NoRange
	for _, client := range clients {
		usual := h.UsualLevel(client)
		for _, curve := range catalog.CurvesFor(h.usualModel(client)) {
			points = points.Including(curve.At(to(usual)).Score - curve.At(usual).Score)
		}
	}
	return points
}

// share estimates, among the judged requests of some kind, the share that pass a test.
func (h History) share(kind, test func(*Request) bool) float64 {
	var all, passed float64
	for loop, r := range h.requests() {
		if r.Judged != level.Unset && kind(r) {
			all += loop.Weight
			if test(r) {
				passed += loop.Weight
			}
		}
	}
	if all == 0 {
		return 0
	}
	return passed / all
}

// percentOfBill sets the cost of some of the requests in a part of the history against that of all.
func (h History) percentOfBill(part History, counts func(*Request) bool) float64 {
	var all, counted float64
	for _, r := range h.requests() {
		all += r.logged()
	}
	for _, r := range part.requests() {
		if counts(r) {
			counted += r.logged()
		}
	}
	return 100 * counted / cmp.Or(all, 1)
}

func anyRequest(*Request) bool { return true }

func (h History) hardWork() float64 {
	return h.share(anyRequest, func(r *Request) bool { return r.Judged >= level.High })
}

func (h History) judgedTurns() (turns int) {
	for _, r := range h.requests() {
		if r.StartsTurn && r.Judged != level.Unset {
			turns++
		}
	}
	return turns
}

func (h History) mostlyAssumed() bool {
	var all, assumed float64
	for _, r := range h.requests() {
		cost := r.logged()
		if all += cost; r.Assumed {
			assumed += cost
		}
	}
	return 2*assumed > all
}
