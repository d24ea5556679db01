package row

import (
	"time"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/policy"
)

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
	// Alike says that both arms would have run the whole turn the same way. Outside the trial, it says that the
	// router wanted no change.
	Alike bool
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
