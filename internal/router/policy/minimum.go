package policy

import (
	"cmp"
	"regexp"

	"effort/internal/router/level"
)

// Minimum is the least level that the user asked of one main turn. Replies and JSON call it the turn's floor.
type Minimum struct {
	// Typed comes from /effort-<level>. It also stands in for the automatic pick, and acts in shadow mode.
	Typed level.Level `json:"typed,omitzero"`
	// Cue comes from a phrase such as "think hard", which its By names. It only ever lifts.
	Cue Route `json:"cue,omitzero"`
}

// Level returns the higher of the two parts, which is Unset when there is none.
func (f Minimum) Level() level.Level { return max(f.Typed, f.Cue.Level) }

// join keeps the higher of each part.
func (f Minimum) join(other Minimum) Minimum {
	f.Typed = max(f.Typed, other.Typed)
	if other.Cue.Level > f.Cue.Level {
		f.Cue = other.Cue
	}
	return f
}

// A client may put the plugin's name before the command's.
var levelCommand = regexp.MustCompile(`(?i)^\s*/(?:effort:)?effort-(low|medium|high|xhigh|max)(?:\s+|$)`)

// CutLevelCommand splits a leading /effort-<level> from the prompt that it runs.
func CutLevelCommand(typed string) (minimum level.Level, prompt string) {
	match := levelCommand.FindStringSubmatch(typed)
	if match == nil {
		return level.Unset, typed
	}
	return level.FromWire(match[1]), typed[len(match[0]):]
}

// minimumOf returns the minimum that typed text asks for.
func (t Tables) minimumOf(typed string) Minimum {
	var minimum Minimum
	minimum.Typed, _ = CutLevelCommand(typed)
	for _, name := range cuesIn(typed) {
		route := t.Phase(t.Cues[name], name)
		route.Level, route.By = cmp.Or(route.Level, level.XHigh), name
		minimum = minimum.join(Minimum{Cue: route})
	}
	return minimum
}

// withMinimums takes in the minimums that the user typed with, or before, the step.
func (s State) withMinimums(f *Facts) State {
	st, tables := f.Step, f.Settings.Tables
	var midTurn Minimum
	if typed := f.Controls.Minimum; unused(typed.At, s.MinimumSet) && (f.startsTypedTurn() || !st.StartsTurn()) {
		s.MinimumSet, midTurn.Typed = typed.At, typed.Level
	}
	// To the user, approving a plan is part of the running turn.
	if f.startsTypedTurn() && !st.Approved {
		s.Turn.Minimum = s.Turn.Minimum.join(s.NextMinimum).join(midTurn)
		s.NextMinimum, midTurn = Minimum{}, Minimum{}
		for _, typed := range append([]string{st.Text}, st.Queued...) {
			s.Turn.Minimum = s.Turn.Minimum.join(tables.minimumOf(typed))
		}
	}
	for _, message := range st.Messages {
		midTurn = midTurn.join(tables.minimumOf(message))
	}
	s.Turn.Minimum, s.NextMinimum = s.Turn.Minimum.join(midTurn), s.NextMinimum.join(midTurn)
	s.Turn.Cued = s.Turn.Cued || s.Turn.Minimum.Cue.Level != level.Unset
	return s
}
