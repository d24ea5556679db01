package audit

import (
	"cmp"
	"maps"
	"slices"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/shift"
)

// tally adds entries up. It grows with the conversations, not with their requests.
type tally struct {
	Audit
	cost                    costs
	reasoningCost           float64
	conversations           map[string]bool
	clients, models, levels map[string]*Spend
	losses                  map[string]*CacheLoss
	limits                  map[string]*Limit
	moves                   [len(scenarios)]moves
	// judged counts the requests of judged turns by the classifier's level, and had by client and their own level.
	judged byLevel
	had    map[string]*byLevel
	below  int
}

type byLevel [level.Max + 1]int

func newTally(goal policy.Goal) *tally {
	return &tally{
		Audit:         Audit{Picks: Picks{Goal: goal, Wanted: map[level.Level]int{}}, AssumedModels: map[string]string{}},
		conversations: map[string]bool{},
		clients:       map[string]*Spend{}, models: map[string]*Spend{}, levels: map[string]*Spend{},
		losses: map[string]*CacheLoss{}, limits: map[string]*Limit{}, had: map[string]*byLevel{},
	}
}

// slot returns a map's value for a name, and adds one if there is none.
func slot[T any](m map[string]*T, name string) *T {
	value := m[name]
	if value == nil {
		value = new(T)
		m[name] = value
	}
	return value
}

func (t *tally) add(e *entry) {
	t.addSpend(e)
	t.conversations[e.conversation] = true
	if !e.at.IsZero() && (t.From.IsZero() || e.at.Before(t.From)) {
		t.From = e.at
	}
	if e.at.After(t.To) {
		t.To = e.at
	}
	if e.assumed {
		t.AssumedLevels++
	}
	if e.assumedFrom != "" {
		t.AssumedModels[e.model] = e.assumedFrom
	}
	if e.loss.cause != "" {
		lost := slot(t.losses, e.loss.cause)
		*lost = CacheLoss{e.loss.cause, lost.Misses + 1, lost.Tokens + e.loss.tokens, lost.Cost + e.loss.dollars}
	}
	for _, reading := range e.limits {
		limit := slot(t.limits, e.client+reading.Window)
		limit.PeakPercent = max(limit.PeakPercent, reading.UsedPercent)
		if !e.at.Before(limit.At) {
			limit.Client, limit.RateLimit, limit.At = e.client, reading, e.at
		}
	}
	for i, would := range e.would {
		t.moves[i].add(e, would)
	}
	if e.judged != level.Unset {
		t.judged[e.judged]++
		slot(t.had, e.client)[e.level]++
	}
	if e.startsTurn {
		t.addPick(e)
	}
}

func (t *tally) addSpend(e *entry) {
	one := Spend{Requests: 1, Usage: e.usage, Cost: e.cost.total(), Seconds: e.took.Seconds()}
	if !e.priced {
		one.Unpriced = 1
	}
	levelName := cmp.Or(e.level.String(), "not set")
	if e.assumed {
		levelName += " (assumed)"
	}
	for _, group := range []*Spend{&t.Totals, slot(t.clients, e.client), slot(t.models, e.model), slot(t.levels, levelName)} {
		*group = group.Plus(one)
	}
	t.cost = costs{t.cost.input + e.cost.input, t.cost.write + e.cost.write, t.cost.read + e.cost.read, t.cost.output + e.cost.output}
	if e.usage.Reasoning > 0 {
		t.reasoningCost += e.cost.output * float64(e.usage.Reasoning) / float64(e.usage.Output)
	}
}

func (t *tally) addPick(e *entry) {
	picks := &t.Picks
	picks.Turns++
	picks.Wanted[e.wanted]++
	if e.level < e.judged {
		t.below++
	}
	switch {
	case e.wanted == e.level:
		if e.delivery == shift.Paid {
			picks.Returns++
		}
		return
	case e.wanted < e.level:
		picks.Lower++
	default:
		picks.Higher++
	}
	switch e.delivery {
	case shift.Paid:
		picks.Paid++
	case shift.Held:
		picks.Held++
	default:
		picks.Free++
	}
}

func (t *tally) finish(startAtLevel map[string]string) Audit {
	a, used := t.Audit, t.Totals.Usage
	a.Conversations = len(t.conversations)
	a.Tokens = []TokenKind{
		{"uncached input", used.Input, t.cost.input},
		{"cache write", used.CacheWrite, t.cost.write},
		{"cache read", used.CacheRead, t.cost.read},
		{"output", used.Output - used.Reasoning, max(0, t.cost.output-t.reasoningCost)},
		{"logged reasoning", used.Reasoning, t.reasoningCost},
	}
	a.Clients, a.Models, a.Levels = ranked(t.clients), ranked(t.models), ranked(t.levels)
	a.Unpriced = slices.DeleteFunc(slices.Clone(a.Models), func(model Spend) bool { return model.Unpriced == 0 })
	a.CacheLost, a.Limits, a.Estimates = inOrder(t.losses), inOrder(t.limits), []Estimate{}
	slices.SortStableFunc(a.CacheLost, func(x, y CacheLoss) int { return cmp.Compare(y.Cost, x.Cost) })
	if a.Totals.Requests == 0 {
		return a
	}

	all, hard := 0, 0
	for l, requests := range t.judged {
		if all += requests; level.Level(l) >= level.High {
			hard += requests
		}
	}
	a.Picks.Hard, a.Picks.Below = percent(hard, all), percent(t.below, a.Picks.Turns)
	for i := range t.moves {
		a.Estimates = append(a.Estimates, t.moves[i].estimate(scenarios[i], a.Totals, a.Picks.Turns))
	}
	client, usual := t.usualLevel(a.Clients)
	a.Recommendation = new(recommend(a, client, usual, startAtLevel[client]))
	return a
}

// usualLevel returns the costliest client that has judged work, and the level that most of that work had.
func (t *tally) usualLevel(costliestFirst []Spend) (client string, usual level.Level) {
	for _, spend := range costliestFirst {
		if had := t.had[spend.Name]; had != nil {
			return spend.Name, level.Level(slices.Index(had[:], slices.Max(had[:])))
		}
	}
	return costliestFirst[0].Name, level.Unset
}

func inOrder[T any](m map[string]*T) []T {
	values := make([]T, 0, len(m))
	for _, name := range slices.Sorted(maps.Keys(m)) {
		values = append(values, *m[name])
	}
	return values
}

// ranked names the groups, and puts the costliest first.
func ranked(groups map[string]*Spend) []Spend {
	for name, group := range groups {
		group.Name = name
	}
	list := inOrder(groups)
	slices.SortStableFunc(list, func(a, b Spend) int { return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Requests, a.Requests)) })
	return list
}
