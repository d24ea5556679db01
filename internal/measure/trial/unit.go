// Package trial measures what routing does, from work that was left at the client's level at random.
// It is pure: turns in, intervals out. docs/trial.md gives the method.
package trial

import (
	"slices"
	"time"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/policy"
)

// Metric is something that the trial compares.
type Metric int

// The last three are the signs of trouble.
const (
	Dollars Metric = iota
	Seconds
	Steps
	FailedTools
	Interruptions
	Corrections
	metrics
)

var metricNames = [metrics]string{"dollars", "seconds", "steps", "failed_tools", "interruptions", "corrections"}

// MarshalText implements encoding.TextMarshaler.
func (m Metric) MarshalText() ([]byte, error) { return []byte(metricNames[m]), nil }

// IsTrouble reports whether the metric is a sign that the work went badly.
func (m Metric) IsTrouble() bool { return m >= FailedTools }

// Outcome holds a value for each Metric.
type Outcome [metrics]float64

// Known is what was known of a unit before its draw. Anything that the draw could move would bias the result.
type Known struct {
	// Model is the one that the client asked for.
	Model string
	Pick  level.Level
	// Difficulty is the mean of the classifier's probabilities, from 1 for low to 4 for xhigh, or 0 without any.
	Difficulty float64
	// Context is the size of the prompt in tokens, and Cold says that none of it was cached.
	Context int
	Cold    bool
}

// Difficulty condenses a verdict, which may be nil, for Known.
func Difficulty(v *classify.Verdict) float64 {
	if v == nil || v.Unfamiliar {
		return 0
	}
	return v.Effort.Low + 2*v.Effort.Medium + 3*v.Effort.High + 4*v.Effort.XHigh
}

// Turn is a turn of the main loop, with its subagents and side requests.
type Turn struct {
	Conversation string
	Number       int
	Started      time.Time
	// Draw is zero for a turn outside the trial.
	Draw  policy.Draw
	Known Known
	// Typed is false for a turn that a notification started.
	Typed bool
	// Interrupts and Corrects speak of the work before this turn: the user stopped it, or now objects to it.
	Interrupts, Corrects bool
	// MarkedTooLow says that the user labelled this turn with a higher level than it got.
	MarkedTooLow bool

	Dollars, Seconds   float64
	Steps, FailedTools int
	// Unpriced counts the requests that Dollars leaves out.
	Unpriced int
}

// Unit is the work that one draw covers.
type Unit struct {
	Started         time.Time
	Draw            policy.Draw
	Known           Known
	Outcome         Outcome
	Turns, Unpriced int
}

// Units gathers the drawn turns into units, in the order of their draws. The turns must come by conversation
// and then by number, with those outside the trial: they can hold the complaint about one inside it.
func Units(turns []Turn) []Unit {
	units := make([]Unit, 0, len(turns))
	conversations := map[string]int{}
	for i, turn := range turns {
		if turn.Draw.Share <= 0 || turn.Draw.Share >= 1 {
			continue
		}
		at, joins := conversations[turn.Conversation]
		if !joins || turn.Draw.Unit != policy.PerConversation {
			at, units = len(units), append(units, Unit{Started: turn.Started, Draw: turn.Draw, Known: turn.Known})
		}
		if turn.Draw.Unit == policy.PerConversation {
			conversations[turn.Conversation] = at
		}
		unit := &units[at]
		unit.Turns, unit.Unpriced = unit.Turns+1, unit.Unpriced+turn.Unpriced
		for m, value := range outcomeOf(turn, turns[i+1:]) {
			unit.Outcome[m] += value
		}
	}
	slices.SortFunc(units, func(a, b Unit) int { return a.Started.Compare(b.Started) })
	return units
}

func outcomeOf(turn Turn, later []Turn) Outcome {
	outcome := Outcome{Dollars: turn.Dollars, Seconds: turn.Seconds, Steps: float64(turn.Steps), FailedTools: float64(turn.FailedTools)}
	var nextTyped Turn
	for i, next := range later {
		if next.Conversation != turn.Conversation {
			break
		}
		if i == 0 && next.Interrupts {
			outcome[Interruptions] = 1
		}
		// A correction goes to the last typed turn, past any that notifications started.
		if next.Typed || !turn.Typed {
			nextTyped = next
			break
		}
	}
	if turn.MarkedTooLow || turn.Typed && nextTyped.Corrects {
		outcome[Corrections] = 1
	}
	return outcome
}
