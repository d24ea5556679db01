package verdict

import (
	"math"
	"slices"

	"effort/internal/router/level"
	"effort/internal/solve/bench/result"
	"effort/internal/solve/ladder"
)

const (
	// A check is taken to miss usualMissRate of the failures until priorFailures of its own say otherwise.
	// On DeepSWE, half of the tests miss a fifth of the failures, and whole files are a coarser half.
	usualMissRate = 0.25
	priorFailures = 4
	// tooManyMisses is where low, medium, high stops solving as much as one try at high does on DeepSWE.
	tooManyMisses = 0.4
)

// Check says how often the check passed an attempt that the whole of the tests failed. A check that had all of a
// task's tests could miss nothing, so those tasks are left out.
type Check struct {
	Failures      int  `json:"failed_attempts"`
	Missed        int  `json:"missed"`
	MissesTooMuch bool `json:"misses_too_much"`
}

// CheckMissesTooMuch reports whether the rows show a check that lets too many failures through for a ladder to
// start low. Without rows it does not.
func CheckMissesTooMuch(rows []result.Row) bool {
	return slices.ContainsFunc(Of(rows).Comparisons, func(c Comparison) bool { return c.Check.MissesTooMuch })
}

func (c *Check) add(row *result.Row) {
	if row.UpperBound {
		return
	}
	// The check failed every attempt before the last.
	c.Failures += max(0, row.Tried-1)
	if !row.PassedAll {
		c.Failures++
		if row.PassedCheck {
			c.Missed++
		}
	}
}

func (c Check) missRate() float64 {
	return (float64(c.Missed) + usualMissRate*priorFailures) / float64(c.Failures+priorFailures)
}

// missesTooMuch yields to a recommended ladder that starts low, whose own results are the better evidence.
func (c Check) missesTooMuch(recommended ladder.Rungs) bool {
	startsLow := len(recommended) > 1 && recommended[0] == level.Low
	return c.Failures > priorFailures && c.missRate() > tooManyMisses && !startsLow
}

// credit is what a row adds to a setting's success in the recommendation. A ladder that climbed by all the tests
// gets only the chance that a real check would have made it climb.
func credit(row *result.Row, missRate float64) float64 {
	switch {
	case !row.PassedAll:
		return 0
	case row.UpperBound && row.Tried > 1:
		return math.Pow(1-missRate, float64(row.Tried-1))
	default:
		return 1
	}
}
