package policy

import (
	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

// Facts is everything outside the state that a decision depends on.
type Facts struct {
	Step     step.Step
	Settings Settings
	Controls Controls
	Answers  Answers
	// Levels are the model's own, by which "one level up" is counted. Empty means all.
	Levels []level.Level
	// Remembered is the level that the user once gave to this same request, with "wrong".
	Remembered level.Level
	// QuotaNear says that a subscription's window is nearly used up.
	QuotaNear bool
	// MemoryDoubt says why the classifier's memory of the task cannot be trusted, if it cannot.
	MemoryDoubt string
	// Draw is uniform in [0, 1), and decides a trial's arm.
	Draw float64
	// FreeShifts says that the level can change both ways at a turn's start without losing the cache.
	FreeShifts bool
	// Parent is set when a subagent starts a turn, if it gets its own pick or a trial runs.
	Parent Parent
}

// Answers are the classifier's verdicts on a step's texts.
type Answers struct {
	// Prompt is nil when the classifier was not asked or did not answer.
	Prompt *classify.Verdict
	// Failure says in a word or two why an answer is missing, such as "timeout".
	Failure string
	// Fallback is the embedded classifier's verdict on a prompt that a service did not answer. It can only raise.
	Fallback *classify.Verdict
	// Queued and Messages answer the step's fields of those names, in order. One that failed is zero.
	Queued, Messages []classify.Verdict
}

// Mode returns the mode that holds for the step.
func (f *Facts) Mode() Mode {
	if f.Step.Bypass {
		return Off
	}
	return f.Controls.ModeUnder(f.Settings)
}

// Routable reports whether the classifier may pick the step's level, turn by turn. See also PicksForSubagent.
func (f *Facts) Routable() bool {
	if !f.takesLevel() {
		return false
	}
	_, seated := f.Settings.SeatOf(f.Step)
	return f.isMain() || seated
}

// takesLevel reports whether anything at all may set the step's level.
// Below low, a client has turned thinking off or nearly so, and that is never changed.
func (f *Facts) takesLevel() bool {
	return f.Step.Loop != step.Side && f.Step.ClientLevel >= level.Low && f.Mode() != Off
}

func (f *Facts) isMain() bool { return f.Step.Loop != step.Subagent && f.Step.Loop != step.Side }

func (f *Facts) startsTypedTurn() bool { return f.Step.Kind == step.Prompt && !f.Step.FollowUp }
