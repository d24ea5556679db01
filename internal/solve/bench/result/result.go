// Package result holds what came of one task at one setting: the row that a benchmark writes and its report reads.
package result

import (
	"time"

	"effort/internal/router/level"
	"effort/internal/solve/ladder"
)

// Row is one task, run once at one setting. A run that says nothing of its setting, such as one that met a rate limit
// or the spending limit, leaves no row.
type Row struct {
	// Task is the same in the rows that are to be paired.
	Task string `json:"task"`
	// Setting is one level, or a ladder.
	Setting ladder.Rungs `json:"setting"`
	// Tried is how many of its rungs ran.
	Tried int `json:"rungs_tried"`
	// PassedCheck is the last word of the check that the ladder climbs by, which has half of the task's test files.
	// PassedAll is the word of all of them, and is what counts as success.
	PassedCheck bool `json:"passed_check"`
	PassedAll   bool `json:"passed_all"`
	// UpperBound says that the check had all the tests that fail before the task's commit, so that a ladder looks its best.
	UpperBound bool `json:"upper_bound"`
	// Cost is in dollars at list prices, and Seconds covers the agent and the check, over all rungs.
	Cost    float64 `json:"cost"`
	Seconds float64 `json:"seconds"`

	Client string `json:"client"`
	Model  string `json:"model"`
	// Usual is the level that the user's client runs at by itself.
	Usual level.Level `json:"usual_level"`

	// Check is the command, without its secrets.
	Check string `json:"check"`
	// Inputs is a digest of what the run was given. A run with other inputs is not this one, and is done again.
	Inputs string    `json:"inputs"`
	Ended  time.Time `json:"ended"`
}
