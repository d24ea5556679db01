package policy

import (
	"maps"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

// RestingLevel is the level that the client goes back to after a turn in which a cue or a skill moved it.
type RestingLevel struct {
	Model string      `json:"model"`
	Level level.Level `json:"level"`
}

// withUsual fixes the usual level for the step's model, unless the client's level is a temporary one.
func (s State) withUsual(st step.Step) State {
	if s.Usual[st.Model] != level.Unset {
		return s
	}
	usual := st.SavedLevel
	if usual == level.Unset && !st.SetByHand && !s.liftedForCue(st) && st.ClientLevel != level.Max {
		usual = st.ClientLevel
	}
	if usual != level.Unset {
		known := s.Usual
		s.Usual = map[string]level.Level{st.Model: usual}
		maps.Copy(s.Usual, known)
	}
	return s
}

// liftedForCue allows for Claude Code, which answers "ultrathink" by lifting its own level for that turn.
func (s *State) liftedForCue(st step.Step) bool { return s.Turn.Cued && st.ClientLevel == level.XHigh }

func (s *State) setByHand(st step.Step) bool {
	if s.liftedForCue(st) && !st.SetByHand {
		resting := s.restingOn(st.Model)
		return resting != level.Unset && resting != s.Usual[st.Model]
	}
	return st.SetByHand || st.ClientLevel == level.Max || st.ClientLevel != s.Usual[st.Model] && !st.SetByMode
}

func (s *State) restingOn(model string) level.Level {
	if s.Resting.Model == model {
		return s.Resting.Level
	}
	return s.Usual[model]
}

// withResting takes in a turn's first step, and any change that the client reported before it.
func (s State) withResting(f *Facts) State {
	st := f.Step
	if told := f.Controls.Client; unused(told.At, s.Told) && f.isMain() {
		s.Told, s.Resting = told.At, RestingLevel{st.Model, told.Level}
	}
	if !s.liftedForCue(st) && st.Skill == "" {
		s.Resting = RestingLevel{st.Model, st.ClientLevel}
	}
	return s
}

// NextPrompt takes a copy of the main loop's last step, and sets the level that the client will send with its next
// prompt. When that cannot be known, it clears the step's model.
func (s State) NextPrompt(st step.Step, controls Controls) step.Step {
	last := st.ClientLevel
	switch told := controls.Client; {
	case st.Loop != step.Main || !st.StartsTurn():
	case unused(told.At, s.Told) && told.Level == level.Unset:
		st.Model = ""
	case last == level.Unset:
	case unused(told.At, s.Told):
		st.ClientLevel = told.Level
	case s.liftedForCue(st) && s.restingOn(st.Model) == level.Unset:
		st.Model = ""
	default:
		st.ClientLevel = s.restingOn(st.Model).Or(last)
	}
	st.SetByHand = st.SetByHand && st.ClientLevel == last
	return st
}
