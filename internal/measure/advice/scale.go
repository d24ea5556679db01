package advice

import (
	"math"

	"effort/internal/router/level"
)

// Scale is what a change of level multiplies a turn's work by.
type Scale struct {
	// Steps is the number of requests, and so the cache reads.
	Steps float64
	// NewTokens is the context that the turn adds, and so its uncached input and cache writes.
	NewTokens float64
	// Output is the tokens that the model writes, and so most of the waiting time.
	Output float64
}

// againstHigh holds geometric means over five models on DeepSWE 1.1, from low to xhigh.
var againstHigh = [...]Scale{{0.59, 0.55, 0.41}, {0.81, 0.77, 0.69}, {1, 1, 1}, {1.26, 1.47, 1.49}}

// ScaleBetween returns the effect of running a turn at one level in place of another, as measured on hard tasks.
// A level that was not measured counts as the nearest that was, and an unset one changes nothing.
func ScaleBetween(from, to level.Level) Scale {
	if from == level.Unset || to == level.Unset {
		return Scale{1, 1, 1}
	}
	at := func(l level.Level) Scale { return againstHigh[min(max(l, level.Low), level.XHigh)-level.Low] }
	had, gets := at(from), at(to)
	return Scale{gets.Steps / had.Steps, gets.NewTokens / had.NewTokens, gets.Output / had.Output}
}

// Cautious returns half the effect, for everyday turns, which have fewer steps to drop than a benchmark's tasks.
func (s Scale) Cautious() Scale {
	return Scale{math.Sqrt(s.Steps), math.Sqrt(s.NewTokens), math.Sqrt(s.Output)}
}

// Cost returns what a turn would cost that spent these dollars on new input and cache writes, on cache reads and on output.
func (s Scale) Cost(written, read, output float64) float64 {
	return written*s.NewTokens + read*s.Steps + output*s.Output
}
