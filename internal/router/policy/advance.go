package policy

import (
	"hash/fnv"
	"slices"
	"strings"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

// maxFailures bounds the state. Far fewer already give the greatest raise.
const maxFailures = 64

// Advance returns the state after the step. A retry of a step must not advance the state again.
func Advance(s State, f Facts) State {
	st := f.Step
	if st.Loop == step.Side {
		return s
	}
	newWindow := st.Wire.Window != "" && st.Wire.Window != s.Window
	if newWindow {
		s.Window = st.Wire.Window
		s.Windows += min(s.Turn.Requests, 1)
	}
	if f.isMain() {
		s = s.WithClear(f.Controls)
	}
	if st.StartsTurn() {
		s = s.startTurn(&f)
	} else {
		s = s.continueTurn(&f).withLeaseUsed(st, newWindow)
	}
	s.Turn.Requests++
	if pick := highest(f.Answers.Messages, f.Settings.Threshold); pick != level.Unset {
		s.Turn.Message = max(s.Turn.Message, pick)
		s = s.joinTask(pick)
	}
	if f.QuotaNear && s.Turn.QuotaCap == level.Unset {
		s.Turn.QuotaCap = max(s.Usual[f.Step.Model], s.Turn.Sent)
	}
	return s
}

func (s State) startTurn(f *Facts) State {
	st, last := f.Step, s.Turn
	s.Turn = Turn{Number: last.Number + 1, Notification: !f.startsTypedTurn(), Task: s.Task}
	if st.Approved || st.FollowUp {
		// The user has typed nothing since, so what they asked of the turn before still stands.
		s.Turn.Minimum = last.Minimum
	}
	if st.Approved {
		s.Turn.Corrected, s.Turn.Remembered = last.Corrected, last.Remembered
	}
	if f.isMain() {
		s = s.withMinimums(f)
	}
	s = s.withUsual(st).withResting(f)
	if f.Routable() {
		s.Turn.Least = s.least(f, last).Level
		s.Turn.Pick = s.pick(f, last)
		s.Turn.Started = s.Turn.Pick.Level
	}
	if f.PicksForSubagent() {
		s = s.withTask(f)
	}
	if st.FollowUp && last.Sent != level.Unset {
		s.Turn.Climb = max(last.Sent, min(last.Sent.Up(f.Levels), level.XHigh))
	}
	if !s.Turn.Notification {
		s = s.withTypedPrompt(f).withInheritance(f)
		if last.RouteOwed && s.Turn.Route == (Route{}) && st.Skill == "" && f.Continues() {
			s.Turn.Route = last.Route
		}
	}
	return s.withDraw(f)
}

// withTypedPrompt applies the correction and the routes, which only a typed prompt triggers.
func (s State) withTypedPrompt(f *Facts) State {
	st, tables := f.Step, f.Settings.Tables
	s.Turn.Explains = asksForUnderstanding(st.Text[:min(len(st.Text), promptRuleReach)])
	if !f.isMain() {
		return s
	}
	if correction := f.Controls.Correction; unused(correction.At, s.Corrected) {
		s.Turn.Corrected, s.Corrected = correction.Level, correction.At
	}
	if f.Remembered != level.Unset && s.Turn.Corrected.Or(f.Remembered) == f.Remembered {
		s.Turn.Remembered = f.Remembered
	}
	switch {
	case st.Skill != "":
		s.Turn.Route = tables.ForSkill(st.Skill)
	case !st.Approved:
		s.Turn.Route = tables.forPrompt(st.Text)
	}
	return s
}

func (s State) continueTurn(f *Facts) State {
	if f.isMain() {
		s = s.withMinimums(f)
	}
	s.Turn.Failures = countFailures(s.Turn.Failures, f.Step.Tools)
	s.Turn.FailedTools += f.Step.FailedTools()
	return s.withUsual(f.Step).withInspection(f)
}

// withInheritance remembers what later turns may inherit from a typed one.
func (s State) withInheritance(f *Facts) State {
	usual, pick := s.Usual[f.Step.Model], s.Turn.Pick
	switch {
	case !f.Routable() || s.setByHand(f.Step):
		if s.Inherited < usual {
			s.Inherited, s.Task = level.Unset, level.Unset
		}
	case isEmpty(f.Step.Text):
	case s.Turn.Remembered != level.Unset:
		s.Inherited, s.Task = min(s.Turn.Remembered, level.XHigh), min(s.Turn.Remembered, level.XHigh)
	case f.Answers.Prompt == nil || f.Answers.Prompt.Unfamiliar:
		s.Inherited = max(usual, s.Inherited)
		s.Task = max(usual, s.Task)
	default:
		s.Inherited, s.Task = pick.Level, pick.Unheld.Or(pick.Level)
	}
	return s
}

func countFailures(failures []uint64, tools []step.Tool) []uint64 {
	failures = slices.Clone(failures)
	for _, tool := range tools {
		switch {
		case tool.Result == step.Failed && len(failures) < maxFailures:
			failures = append(failures, fingerprint(tool))
		case tool.Result == step.OK && tool.Input != "" && len(failures) > 0:
			id := fingerprint(tool)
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

// isEmpty reports whether typed text holds no prompt.
func isEmpty(text string) bool {
	_, prompt := CutLevelCommand(text)
	return strings.TrimSpace(prompt) == ""
}
