// Package trial measures what routing does, from work that was left at the client's level at random.
// It is pure: turns in, intervals out. docs/figures.md gives the method.
package trial

import (
	"slices"
	"time"

	"effort/internal/router/policy"
	"effort/internal/store/row"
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

// Unit is the work that one draw covers.
type Unit struct {
	Started         time.Time
	Draw            policy.Draw
	Known           row.Known
	Outcome         Outcome
	Turns, Unpriced int
	// Alike says that both arms would have run all its turns the same way, so the draw did nothing to it.
	Alike bool
}

// Units gathers the drawn turns into units, in the order of their draws. The turns must come by conversation
// and then by number, with those outside the trial: they can hold the complaint about one inside it.
func Units(turns []row.Turn) []Unit {
	units := make([]Unit, 0, len(turns))
	conversations := map[string]int{}
	for i, turn := range turns {
		if turn.Draw.Share <= 0 || turn.Draw.Share >= 1 {
			continue
		}
		at, joins := conversations[turn.Conversation]
		if !joins || turn.Draw.Unit != policy.PerConversation {
			at, units = len(units), append(units, Unit{Started: turn.Started, Draw: turn.Draw, Known: turn.Known, Alike: true})
		}
		if turn.Draw.Unit == policy.PerConversation {
			conversations[turn.Conversation] = at
		}
		unit := &units[at]
		unit.Turns, unit.Unpriced, unit.Alike = unit.Turns+1, unit.Unpriced+turn.Unpriced, unit.Alike && turn.Alike
		for m, value := range outcomeOf(turn, turns[i+1:]) {
			unit.Outcome[m] += value
		}
	}
	slices.SortFunc(units, func(a, b Unit) int { return a.Started.Compare(b.Started) })
	return units
}

func outcomeOf(turn row.Turn, later []row.Turn) Outcome {
	outcome := Outcome{Dollars: turn.Dollars, Seconds: turn.Seconds, Steps: float64(turn.Steps), FailedTools: float64(turn.FailedTools)}
	var nextTyped row.Turn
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
