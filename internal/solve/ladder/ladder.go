// Package ladder decides at which level a task is tried next, and when to stop. It is pure, so a live run and
// a replay of trials take the same decisions.
package ladder

import (
	"fmt"
	"strings"
	"time"

	"effort/internal/router/level"
)

// MaxRungs bounds a ladder's length.
const MaxRungs = 8

// Rungs are the levels of the attempts, in order. A level may repeat.
type Rungs []level.Level

// Validate refuses a ladder that is empty, too long, or goes down.
func (r Rungs) Validate() error {
	if len(r) == 0 || len(r) > MaxRungs {
		return fmt.Errorf("a ladder has 1 to %d levels: give a list such as low,high", MaxRungs)
	}
	for i := 1; i < len(r); i++ {
		if r[i] < r[i-1] {
			return fmt.Errorf("the ladder goes down from %s to %s: list the levels from the lowest up", r[i-1], r[i])
		}
	}
	return nil
}

// String gives the rungs as they are typed.
func (r Rungs) String() string {
	names := make([]string, len(r))
	for i, rung := range r {
		names[i] = rung.String()
	}
	return strings.Join(names, ",")
}

// InWords gives the rungs as a sentence has them.
func (r Rungs) InWords() string { return strings.ReplaceAll(r.String(), ",", " then ") }

// Result is how an attempt ended.
type Result string

// The results of an attempt.
const (
	Passed Result = "passed"
	Failed Result = "failed"
	// Rejected is a pass that the judge turned down. It counts as a failed check.
	Rejected Result = "rejected"
	// Stopped is an attempt that says nothing about its level, such as one that met a rate limit.
	Stopped Result = "stopped"
)

// Stop is why no attempt follows. It is empty while one does.
type Stop string

// The reasons to stop.
const (
	Solved     Stop = "solved"
	OutOfRungs Stop = "out_of_rungs"
	OutOfMoney Stop = "spending_limit"
	OutOfTime  Stop = "time_limit"
	// Halted follows a Stopped attempt.
	Halted Stop = "halted"
)

// Ladder is the plan for one task. A zero limit is none.
type Ladder struct {
	Rungs   Rungs
	MaxCost float64
	MaxTime time.Duration
}

// Progress is what has happened so far. Cost and Elapsed cover the whole run.
type Progress struct {
	Attempts int
	Last     Result
	Cost     float64
	Elapsed  time.Duration
}

// Next returns the level of the next attempt, or why there is none.
func (l Ladder) Next(p Progress) (level.Level, Stop) {
	switch {
	case p.Last == Passed:
		return level.Unset, Solved
	case p.Last != Stopped && p.Attempts >= len(l.Rungs):
		return level.Unset, OutOfRungs
	case l.Overspent(p.Cost):
		return level.Unset, OutOfMoney
	case l.MaxTime > 0 && p.Elapsed >= l.MaxTime:
		return level.Unset, OutOfTime
	case p.Last == Stopped:
		return level.Unset, Halted
	}
	return l.Rungs[p.Attempts], ""
}

// Overspent reports whether a cost has reached the spending limit.
func (l Ladder) Overspent(cost float64) bool { return l.MaxCost > 0 && cost >= l.MaxCost }
