// Package advice finds what would lower a user's bill, by replaying their own requests under each change.
package advice

import (
	"cmp"
	"math"
	"slices"

	"effort/internal/router/level"
	"effort/internal/router/policy"
)

// ID names an action.
type ID string

// The actions that can be offered.
const (
	Level         ID = "level"
	Routing       ID = "routing"
	Subagents     ID = "subagents"
	CacheLifetime ID = "cache_lifetime"
	ContextWindow ID = "context_window"
)

// Advice is what a user could change. Every figure is an estimate at list prices, on the models that they run now.
type Advice struct {
	// MonthlyUSD is the bill that the savings are a share of: that of the logs' last 30 days, or of the Days that
	// they cover scaled up to 30.
	MonthlyUSD float64 `json:"monthly_usd"`
	Days       int     `json:"days"`
	// Recent is what the logs' last 30 days hold.
	Recent Recent `json:"recent"`
	// PricedOn names the models that the user runs now.
	PricedOn []string `json:"priced_on"`
	// Actions holds those that would pay, largest first. It is empty when nothing is worth changing.
	Actions []Action `json:"actions"`
	// Taken holds those that would pay too, but that the user's settings have already.
	Taken []Action `json:"actions_taken"`
	// Together is the saving of all Actions at once, which is less than their sum. It is nil for fewer than two.
	Together *Saving `json:"together"`
	// Routed is the saving of switching routing on with the goal save, subagents included, and changing nothing else.
	// It is nil where too few turns were judged to tell.
	Routed *Saving `json:"routing_alone"`
	// Raise is nil unless the user runs at low or medium, has hard turns, and does not raise them yet.
	Raise *Raise `json:"raise"`
}

// Recent is some typed turns on priced models, and their cost with that of their subagents and side requests.
type Recent struct {
	Turns int     `json:"typed_turns"`
	USD   float64 `json:"usd"`
}

// Saving is a change to the bill, from its cautious estimate to its hopeful one.
type Saving struct {
	Percent    Range `json:"saving_percent"`
	MonthlyUSD Range `json:"monthly_usd"`
}

// Action is one change that would lower the bill.
type Action struct {
	ID ID `json:"id"`
	// Title says what to do, in a few words.
	Title string `json:"title"`
	Saving
	// Why says in a sentence what in the user's logs makes it pay.
	Why string `json:"why"`
	// Risk says in a sentence what could get worse. Safe says that the answers cannot.
	Risk string `json:"risk"`
	Safe bool   `json:"no_risk_to_quality"`
	// Clients names those that the action concerns, as step.Step.Client does.
	Clients []string `json:"clients"`
	Command string   `json:"command"`
	// AssumedLevel says that the saving rests mostly on logs that record no level.
	AssumedLevel bool `json:"assumed_level"`

	// The value to set: Level for Level, Goal for Routing and Subagents, LifetimeSeconds for CacheLifetime, and
	// WindowTokens, the size at which to compact, for ContextWindow.
	Level           level.Level `json:"level,omitzero"`
	Goal            policy.Goal `json:"goal,omitempty"`
	LifetimeSeconds int         `json:"lifetime_seconds,omitempty"`
	WindowTokens    int         `json:"window_tokens,omitempty"`
}

// Raise is what giving hard turns a higher level would buy and cost.
type Raise struct {
	Goal    policy.Goal `json:"goal"`
	Clients []string    `json:"clients"`
	// HardTurnsPercent is the share of typed turns that would be raised.
	HardTurnsPercent float64 `json:"hard_turns_percent"`
	// SuccessPoints is how many more of a hundred hard benchmark tasks are solved at the raised level.
	SuccessPoints Range `json:"success_points"`
	// CostPercent and MonthlyUSD are what the bill would grow by.
	CostPercent Range  `json:"cost_percent"`
	MonthlyUSD  Range  `json:"monthly_usd"`
	Command     string `json:"command"`
	// AssumedLevel is as in Action.
	AssumedLevel bool `json:"assumed_level"`
}

// Options say which actions are open to the user.
type Options struct {
	// Settable names the clients whose cache lifetime and window `effort setup` knows how to change.
	Settable []string
	// Taken reports whether an action is in force already, which the logs may not show yet.
	Taken func(Action) bool
	// Setup is the command that applies advice from these same logs, less the flags that choose an action.
	Setup string
}

// Advise replays the history under each action that is open, and keeps those that would pay.
func Advise(h History, options Options) Advice {
	advice := Advice{Actions: []Action{}, Taken: []Action{}, Recent: h.recent(), PricedOn: h.pricedModels()}
	first, last := h.span()
	advice.Days = max(1, int(math.Ceil(float64(last.Sub(first))/float64(day))))
	advice.MonthlyUSD = advice.Recent.USD * max(1, float64(month/day)/float64(advice.Days))

	for _, action := range h.candidates(options) {
		percent := h.credit(action)
		action.Saving, action.Command = advice.saving(percent), options.Setup+" --only "+string(action.ID)
		switch {
		case !pays(percent):
		case options.Taken(action):
			advice.Taken = append(advice.Taken, action)
		default:
			advice.Actions = append(advice.Actions, action)
		}
	}
	slices.SortStableFunc(advice.Actions, func(a, b Action) int { return cmp.Compare(b.Percent.Middle(), a.Percent.Middle()) })
	if len(advice.Actions) > 1 {
		advice.Together = new(advice.saving(h.savedAfter(advice.Taken, advice.Actions...)))
	}
	if h.judgedTurns() >= EnoughTurns && advice.MonthlyUSD > 0 {
		everywhere := func(id ID) Action { return Action{ID: id, Goal: policy.Save, Clients: h.clients()} }
		advice.Routed = new(advice.saving(h.saved(everywhere(Routing), everywhere(Subagents))))
	}
	if raise := h.raise(advice.MonthlyUSD); raise != nil && !options.Taken(Action{ID: Routing, Goal: raise.Goal}) {
		advice.Raise, raise.Command = raise, options.Setup+" --only routing --goal "+string(raise.Goal)
	}
	return advice
}

func (h History) recent() (recent Recent) {
	for _, r := range h.latest(month) {
		if recent.USD += r.logged(); r.Typed && r.Model.Priced() {
			recent.Turns++
		}
	}
	return recent
}

// pays reports whether a saving, in percent, is worth a change. The bars are judgements.
func pays(percent Range) bool { return percent.Low >= 1 && percent.High >= 3 }

func (a Advice) saving(percent Range) Saving {
	return Saving{percent, percent.Times(a.MonthlyUSD / 100)}
}
