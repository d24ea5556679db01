package policy

import (
	"cmp"
	"regexp"
	"strings"

	"effort/internal/router/level"
)

// Floor is the user's minimum for one main turn.
type Floor struct {
	// Typed comes from /effort-<level>. It also stands in for the automatic pick, and acts in shadow mode.
	Typed level.Level `json:"typed,omitzero"`
	// Cue comes from a phrase such as "think hard", which its By names. It only ever lifts.
	Cue Route `json:"cue,omitzero"`
}

// Level returns the floor's height, which is Unset when there is none.
func (f Floor) Level() level.Level { return max(f.Typed, f.Cue.Level) }

// join keeps the higher of each part.
func (f Floor) join(other Floor) Floor {
	f.Typed = max(f.Typed, other.Typed)
	if other.Cue.Level > f.Cue.Level {
		f.Cue = other.Cue
	}
	return f
}

// CueNames lists the cues. "think hard" stands for its variants too.
var CueNames = []string{"ultrathink", "think hard", "take your time"}

var (
	// The groups are in the order of CueNames.
	cue = regexp.MustCompile(`\b(?:(ultrathink)|(think\s+(?:(?:very|really)\s+)?(?:hard|harder|deeply|carefully))|(take\s+your\s+time))(?:$|[^\w-])`)
	// An unclosed fence runs to the end of the text.
	codeFence = regexp.MustCompile("(?s)```.*?(```|$)|~~~.*?(~~~|$)")
	// A client may put the plugin's name before the command's.
	floorCommand = regexp.MustCompile(`(?i)^\s*/(?:effort:)?effort-(low|medium|high|xhigh|max)(?:\s+|$)`)
)

// CutFloorCommand splits a leading /effort-<level> from the prompt that it runs.
func CutFloorCommand(typed string) (floor level.Level, prompt string) {
	match := floorCommand.FindStringSubmatch(typed)
	if match == nil {
		return level.Unset, typed
	}
	return level.FromWire(match[1]), typed[len(match[0]):]
}

// floorOf returns the floor that typed text asks for. Code fences are quoted, not said.
func (t Tables) floorOf(typed string) Floor {
	var floor Floor
	floor.Typed, _ = CutFloorCommand(typed)
	typed = strings.ToLower(typed)
	// The patterns are slow on a long paste, and nearly every prompt lacks these words.
	if !strings.Contains(typed, "think") && (!strings.Contains(typed, "your") || !strings.Contains(typed, "take")) {
		return floor
	}
	for _, match := range cue.FindAllStringSubmatch(codeFence.ReplaceAllString(typed, "\x00"), -1) {
		for i, name := range CueNames {
			if match[i+1] != "" {
				route := t.Phase(t.Cues[name], name)
				route.Level, route.By = cmp.Or(route.Level, level.XHigh), name
				floor = floor.join(Floor{Cue: route})
			}
		}
	}
	return floor
}

// withFloors takes in the floors that the user typed with, or before, the step.
func (s State) withFloors(f *Facts) State {
	st, tables := f.Step, f.Settings.Tables
	var loose Floor
	if typed := f.Controls.Floor; typed.At.After(s.Floored) && (f.startsTypedTurn() || !st.StartsTurn()) {
		s.Floored, loose.Typed = typed.At, typed.Level
	}
	// To the user, approving a plan is part of the running turn.
	if f.startsTypedTurn() && !st.Approved {
		s.Turn.Floor = s.Turn.Floor.join(s.NextFloor).join(loose)
		s.NextFloor, loose = Floor{}, Floor{}
		for _, typed := range append([]string{st.Text}, st.Queued...) {
			s.Turn.Floor = s.Turn.Floor.join(tables.floorOf(typed))
		}
	}
	for _, message := range st.Messages {
		loose = loose.join(tables.floorOf(message))
	}
	s.Turn.Floor, s.NextFloor = s.Turn.Floor.join(loose), s.NextFloor.join(loose)
	s.Turn.Cued = s.Turn.Cued || s.Turn.Floor.Cue.Level != level.Unset
	return s
}
