// Package advice finds what would lower a user's bill, by replaying their own requests under each change.
package advice

import (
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
	// MonthlyUSD is the bill that the savings are a share of.
	MonthlyUSD float64 `json:"monthly_usd"`
	// Actions holds those that would pay, largest first. It is empty when nothing is worth changing.
	Actions []Action `json:"actions"`
	// Together is the saving of all Actions at once, which is less than their sum. It is nil for fewer than two.
	Together *Saving `json:"together"`
	// Raise is nil unless the user runs at low or medium and has hard turns.
	Raise *Raise `json:"raise"`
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
}

// Range spans what different assumptions predict. It is not a confidence interval.
type Range struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}
