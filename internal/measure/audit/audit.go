// Package audit reads past conversations, adds up what they cost, and replays them to find what would have cost less.
package audit

import (
	"slices"
	"strings"
	"time"

	"effort/internal/client/transcript"
	"effort/internal/measure/advice"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

// Input says what to audit.
type Input struct {
	Files   []transcript.File
	Formats []transcript.Format
	Filter  Filter
	// StartAtLevel holds, by client, the command that starts it at the level added to its end.
	StartAtLevel map[string]string
	// Settings are the user's, with a classifier that sends nothing. Every replay enforces.
	Settings router.Settings
	// Settable and Setup are as in advice.Options.
	Settable []string
	Setup    string
	// Applied reports whether a client's own settings have been given an action. It may be nil.
	Applied func(advice.Action) bool
	// SkipRouting judges no turn, and so leaves out all that depends on the classifier.
	SkipRouting bool
	// TurnBudget is the most turns to judge, past which a sample is drawn. Zero judges all.
	TurnBudget int
	// Progress may be nil.
	Progress *Progress
}

// Filter picks the requests that count. The zero value takes all.
type Filter struct {
	Since   time.Time
	Clients []string
	// Project is any part of the working directory's path, in any letter case.
	Project string
}

// Takes reports whether a client's work in a directory counts.
func (f Filter) Takes(client, dir string) bool {
	fold := func(path string) string { return strings.ToLower(strings.ReplaceAll(path, `\`, "/")) }
	return (len(f.Clients) == 0 || slices.Contains(f.Clients, client)) &&
		(f.Project == "" || strings.Contains(fold(dir)+"/", fold(f.Project)))
}

// Audit is the result. Its JSON form is the output of "effort audit --json". Dollars are list prices.
type Audit struct {
	advice.Advice
	// Sample is nil when every turn was judged. Otherwise all that depends on the classifier is estimated from it.
	Sample *Sample `json:"sample"`

	Totals        Spend     `json:"totals"`
	Conversations int       `json:"conversations"`
	From          time.Time `json:"from,omitzero"`
	To            time.Time `json:"to,omitzero"`

	Tokens    []TokenKind `json:"by_token"`
	Clients   []Spend     `json:"by_client"`
	Models    []Spend     `json:"by_model"`
	Levels    []Spend     `json:"by_level"`
	Projects  []Spend     `json:"by_project"`
	Subagents []Spend     `json:"by_subagent"`
	CacheLost []CacheLoss `json:"cache_lost"`
	Limits    []Limit     `json:"limits"`
	UsedUp    []UsedUp    `json:"windows_used_up"`

	Picks          Picks           `json:"router"`
	Estimates      []Estimate      `json:"estimates"`
	Recommendation *Recommendation `json:"recommendation"`

	// Unpriced are the models whose requests are in the token totals, but in no dollar figure.
	Unpriced []Spend `json:"unpriced_models"`
	// AssumedModels names, for each model that the catalog lacks, the earlier one of its line that stood in.
	AssumedModels map[string]string `json:"assumed_models"`
	// AssumedLevels counts the requests whose log records no level, so that the usual one stood in.
	AssumedLevels int `json:"assumed_levels"`
	// Filtered counts the requests that the filter left out.
	Filtered int                `json:"filtered_out"`
	Read     transcript.Summary `json:"read"`
}

// Spend is what a group of requests used.
type Spend struct {
	Name     string `json:"name,omitempty"`
	Requests int    `json:"requests"`
	step.Usage
	// Cost leaves out the Unpriced requests.
	Cost     float64 `json:"cost_usd"`
	Unpriced int     `json:"unpriced_requests"`
	// Seconds is the time spent waiting for replies.
	Seconds float64 `json:"seconds"`
}

// Plus returns the sum of two groups, under the name of the first.
func (s Spend) Plus(other Spend) Spend {
	return Spend{s.Name, s.Requests + other.Requests, s.Add(other.Usage), s.Cost + other.Cost, s.Unpriced + other.Unpriced, s.Seconds + other.Seconds}
}

// TokenKind is the use of one kind of token.
type TokenKind struct {
	Name   string  `json:"name"`
	Tokens int     `json:"tokens"`
	Cost   float64 `json:"cost_usd"`
}

// CacheLoss is what one cause made requests cache again, and what that cost beyond reading it.
type CacheLoss struct {
	Cause  string  `json:"cause"`
	Misses int     `json:"misses"`
	Tokens int     `json:"tokens"`
	Cost   float64 `json:"cost_usd"`
}

// Picks is what the router would have done at the start of the typed turns that it could judge.
type Picks struct {
	Goal   policy.Goal         `json:"goal"`
	Turns  int                 `json:"turns"`
	Wanted map[level.Level]int `json:"wanted"`
	// Lower and Higher compare the wanted level with the one that the turn had.
	Lower  int `json:"lower"`
	Higher int `json:"higher"`
	// Free, Paid and Held divide Lower and Higher by how the level would have been reached, or not.
	Free int `json:"free"`
	Paid int `json:"paid"`
	Held int `json:"held"`
	// Returns counts the other turns that would have rewritten the cache, to get back to the level that they had.
	Returns int `json:"paid_returns"`
	// Hard is the percentage of these turns' requests that belong to a turn judged high or above.
	Hard float64 `json:"hard_work_percent"`
	// Below is the percentage of the turns that in fact started below the classifier's level.
	Below float64 `json:"turns_below_pick_percent"`
}
