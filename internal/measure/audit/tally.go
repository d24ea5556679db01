package audit

import (
	"cmp"
	"maps"
	"slices"

	"effort/internal/router/step"
)

// unnamed stands for a model, a project or a type of subagent that the log does not name.
const unnamed = "unnamed"

// tally adds entries up. It grows with the conversations, not with their requests.
type tally struct {
	Audit
	cost          costs
	reasoningCost float64
	// typed counts the prompts that the router could be asked about.
	typed                                        int
	conversations                                map[string]bool
	clients, models, levels, projects, subagents map[string]*Spend
	losses                                       map[string]*CacheLoss
	limits                                       limitTally
	moves                                        [len(scenarios) - firstFixed]moves
}

func newTally() *tally {
	return &tally{
		Audit:         Audit{AssumedModels: map[string]string{}},
		conversations: map[string]bool{},
		clients:       map[string]*Spend{}, models: map[string]*Spend{}, levels: map[string]*Spend{},
		projects: map[string]*Spend{}, subagents: map[string]*Spend{}, losses: map[string]*CacheLoss{},
		limits: limitTally{map[string]*Limit{}, map[windowName]*window{}},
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
	if e.routable() {
		t.typed++
	}
	t.limits.add(e)
	for i := range t.moves {
		t.moves[i].add(e, e.would[firstFixed+i], 1)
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
	groups := []*Spend{&t.Totals, slot(t.clients, e.client), slot(t.models, e.model), slot(t.levels, levelName), slot(t.projects, e.project)}
	if e.loop == step.Subagent {
		groups = append(groups, slot(t.subagents, cmp.Or(e.agentType, unnamed)))
	}
	for _, group := range groups {
		*group = group.Plus(one)
	}
	t.cost = costs{t.cost.input + e.cost.input, t.cost.write + e.cost.write, t.cost.read + e.cost.read, t.cost.output + e.cost.output}
	if e.usage.Reasoning > 0 {
		t.reasoningCost += e.cost.output * float64(e.usage.Reasoning) / float64(e.usage.Output)
	}
}

func (t *tally) finish() Audit {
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
	a.Projects, a.Subagents = ranked(t.projects), ranked(t.subagents)
	a.Unpriced = slices.DeleteFunc(slices.Clone(a.Models), func(model Spend) bool { return model.Unpriced == 0 })
	a.CacheLost, a.Limits, a.UsedUp = values(t.losses), values(t.limits.latest), t.limits.usedUp()
	slices.SortStableFunc(a.CacheLost, func(x, y CacheLoss) int { return cmp.Compare(y.Cost, x.Cost) })
	return a
}

// inOrder returns a map's values in the order of their names, and values returns copies of them.
func inOrder[T any](m map[string]*T) (list []*T) {
	for _, name := range slices.Sorted(maps.Keys(m)) {
		list = append(list, m[name])
	}
	return list
}

func values[T any](m map[string]*T) []T {
	list := make([]T, 0, len(m))
	for _, value := range inOrder(m) {
		list = append(list, *value)
	}
	return list
}

// ranked names the groups, and puts the costliest first.
func ranked(groups map[string]*Spend) []Spend {
	for name, group := range groups {
		group.Name = name
	}
	list := values(groups)
	slices.SortStableFunc(list, func(a, b Spend) int { return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Requests, a.Requests)) })
	return list
}
