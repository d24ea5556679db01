package policy

import (
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	"effort/internal/classify"
	"effort/internal/level"
	"effort/internal/step"
)

// Facts is everything outside the state that a decision depends on.
type Facts struct {
	Step     step.Step
	Settings Settings
	Controls Controls
	Answers  Answers
	// QuotaNear says that a subscription's window is nearly used up.
	QuotaNear bool
}

// Answers are the classifier's verdicts on a step's texts.
type Answers struct {
	// Prompt is nil when the classifier was not asked or did not answer.
	Prompt *classify.Verdict
	// Failure says in a word or two why an answer is missing, such as "timeout".
	Failure string
	// Queued and Messages answer the step's fields of those names, less any that failed.
	Queued, Messages []classify.Verdict
}

// Mode returns the mode that holds for the step.
func (f Facts) Mode() Mode {
	switch {
	case f.Step.Bypass:
		return Off
	case f.Controls.Mode != "":
		return f.Controls.Mode
	default:
		return f.Settings.Mode
	}
}

// Routable reports whether a level may be picked for the step at all.
// Below low, a client has turned thinking off or nearly so, and that is never changed.
func (f Facts) Routable() bool {
	return f.isMain() && f.Step.ClientLevel >= level.Low && f.Mode() != Off
}

func (f Facts) isMain() bool { return f.Step.Loop != step.Subagent && f.Step.Loop != step.Side }

// maxFailures bounds the state. Far fewer already give the greatest raise.
const maxFailures = 64

// Advance returns the state after the step. A retry of a step must not advance the state again.
func Advance(s State, f Facts) State {
	if !f.isMain() {
		return s
	}
	s = s.withUsual(f.Step)
	if f.Step.StartsTurn() {
		s = s.startTurn(f)
	} else {
		s.Turn.Failures = countFailures(s.Turn.Failures, f.Step.Tools)
	}
	s = s.withMessages(f)
	if f.QuotaNear && s.Turn.QuotaCap == level.Unset {
		s.Turn.QuotaCap = max(s.Usual[f.Step.Model], s.Turn.Sent)
	}
	return s
}

// withUsual fixes the usual level for the step's model, unless the step shows only a passing choice.
func (s State) withUsual(st step.Step) State {
	if s.Usual[st.Model] != level.Unset {
		return s
	}
	usual := st.SavedLevel
	// Claude Code answers "ultrathink" by lifting its own level for that turn.
	cued := st.ClientLevel == level.XHigh && (cueFloor(st.Text) != level.Unset || !st.StartsTurn() && s.Turn.Floor != level.Unset)
	if usual == level.Unset && !st.SetByHand && !cued && st.ClientLevel != level.Max {
		usual = st.ClientLevel
	}
	if usual != level.Unset {
		known := s.Usual
		s.Usual = map[string]level.Level{st.Model: usual}
		maps.Copy(s.Usual, known)
	}
	return s
}

func (s State) setByHand(st step.Step) bool {
	return st.SetByHand || st.ClientLevel == level.Max || st.ClientLevel != s.Usual[st.Model]
}

func (s State) startTurn(f Facts) State {
	last := s.Turn
	s.Turn = Turn{Number: last.Number + 1, Notification: f.Step.Kind == step.Notification}
	if f.Routable() {
		s.Turn.Pick = s.pick(f, last)
	}
	if s.Turn.Notification {
		return s
	}
	s.Turn.Floor, s.NextFloor = max(s.NextFloor, cueFloor(f.Step.Text)), level.Unset
	if correction := f.Controls.Correction; correction.At.After(s.Corrected) {
		s.Turn.Corrected, s.Corrected = correction.Level, correction.At
	}
	return s.passOn(f)
}

// passOn remembers what later turns may inherit from a typed one.
func (s State) passOn(f Facts) State {
	usual, pick := s.Usual[f.Step.Model], s.Turn.Pick
	switch {
	case !f.Routable() || s.setByHand(f.Step):
		if s.Inherited < usual {
			s.Inherited, s.Task = level.Unset, level.Unset
		}
	case isEmpty(f.Step.Text):
	case f.Answers.Prompt == nil || f.Answers.Prompt.Unfamiliar:
		s.Inherited = max(usual, s.Inherited)
		s.Task = max(usual, s.Task)
	default:
		s.Inherited, s.Task = pick.Level, pick.Unheld.Or(pick.Level)
	}
	return s
}

// withMessages lets messages typed mid-turn raise the turn and join its task.
func (s State) withMessages(f Facts) State {
	for _, message := range f.Step.Messages {
		floor := cueFloor(message)
		s.Turn.Floor, s.NextFloor = max(s.Turn.Floor, floor), max(s.NextFloor, floor)
	}
	if pick := highest(f.Answers.Messages, f.Settings.Threshold); pick != level.Unset {
		s.Turn.Message = max(s.Turn.Message, pick)
		s.Task, s.Inherited = max(s.Task, pick), max(s.Inherited, pick)
	}
	return s
}

func countFailures(failures []uint64, tools []step.Tool) []uint64 {
	failures = slices.Clone(failures)
	for _, tool := range tools {
		id := fingerprint(tool)
		switch {
		case tool.Result == step.Failed && len(failures) < maxFailures:
			failures = append(failures, id)
		case tool.Result == step.OK && tool.Input != "":
			failures = slices.DeleteFunc(failures, func(failed uint64) bool { return failed == id })
		}
	}
	return failures
}

func fingerprint(tool step.Tool) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(tool.Name + "\x00" + strings.TrimSpace(tool.Input)))
	return hash.Sum64()
}

func isEmpty(text string) bool { return strings.TrimSpace(text) == "" }
