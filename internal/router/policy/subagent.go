package policy

import (
	"cmp"
	"strings"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

// Subagents says what is picked for a subagent that no table or seat names.
type Subagents string

// The zero value counts as SubagentsOff.
const (
	SubagentsOff    Subagents = "off"
	SubagentsAuto   Subagents = "auto"
	SubagentsModels Subagents = "models"
)

// Picks reports whether such a subagent gets a level of its own.
func (s Subagents) Picks() bool { return s == SubagentsAuto || s == SubagentsModels }

// Parent is the main loop as a subagent starts. It is zero if the router has not seen that loop.
type Parent struct {
	State State
	// Step is the shape of its latest request.
	Step step.Step
}

// SubagentPick is made once, from the subagent's first task.
type SubagentPick struct {
	Pick
	// Named says that the level is the user's, and so not picked.
	Named bool `json:"named,omitempty"`
	// Cheap says that the task would do on a cheaper model, and that nobody named this one.
	Cheap bool `json:"cheap,omitempty"`
}

// PicksForSubagent reports whether the step is of a subagent that gets its own pick.
func (f *Facts) PicksForSubagent() bool {
	if f.Step.Loop != step.Subagent || !f.Settings.Subagents.Picks() || !f.takesLevel() {
		return false
	}
	_, seated := f.Settings.SeatOf(f.Step)
	return !seated && f.Settings.Tables.Agents[strings.ToLower(f.Step.AgentType)] == ""
}

// JudgesTask reports whether the classifier is to be asked about the step, which is then a subagent's first.
func (s State) JudgesTask(f Facts) bool {
	if !f.PicksForSubagent() || !f.Step.StartsTurn() || s.Subagent != (SubagentPick{}) {
		return false
	}
	s = s.withUsual(f.Step)
	return s.unjudged(&f) == SubagentPick{}
}

// withTask takes in a task. A later one is not judged, and can only end the work at low.
func (s State) withTask(f *Facts) State {
	st, pick := f.Step, s.Subagent
	usual := s.Usual[st.Model].Or(st.ClientLevel)
	// A later task that is hidden comes under the first one's title.
	reads := onlyReads(st) && (pick == SubagentPick{} || !st.Task.TitleOnly)
	if pick == (SubagentPick{}) {
		pick = s.unjudged(f)
	}
	if pick == (SubagentPick{}) {
		pick.Pick = s.pick(f, Turn{})
		verdict, parentModel := f.Answers.Prompt, cmp.Or(f.Parent.Step.Model, st.Model)
		easy := verdict != nil && !verdict.Unfamiliar && pick.Unheld == level.Unset && pick.Level <= level.Medium
		pick.Cheap = easy && !st.Task.NamesModel && st.Model == parentModel
		if st.Task.TitleOnly && pick.Level > usual {
			pick.Pick = Pick{Level: usual, Reason: "a task's title is too little to raise it on"}
		}
	}
	if least := min(level.Medium, usual); !pick.Named && pick.Level < least && !reads {
		pick.Pick = Pick{Level: least, Reason: "only a subagent that searches or reads goes lower"}
	}
	s.Subagent = pick
	return s
}

// unjudged returns the pick for a subagent whose task the classifier need not see, and otherwise nothing.
func (s *State) unjudged(f *Facts) SubagentPick {
	st, parent := f.Step, f.Parent
	named := func(reason string) SubagentPick { return SubagentPick{Pick: Pick{Reason: reason}, Named: true} }
	// A subagent is given the session's level, so any other was named for it.
	inherits := func(l level.Level) bool {
		return l != level.Unset && l.Snap(f.Levels, st.ClientLevel) == st.ClientLevel
	}
	seen := parent.Step.ClientLevel != level.Unset
	inherited := inherits(parent.State.Usual[parent.Step.Model]) || parent.Step.SetByMode && inherits(parent.Step.ClientLevel)
	switch {
	case s.setByHand(st), f.Controls.Sticky.Level != level.Unset, seen && parent.State.setByHand(parent.Step):
		return named("you set the level by hand")
	case st.Task.NamesLevel, seen && !inherited:
		return named("its call, its definition or the client's settings name this level")
	case isEmpty(st.Text):
		return SubagentPick{Pick: Pick{Level: st.ClientLevel, Reason: "the client does not show its task"}}
	case st.Task.TitleOnly && !onlyReads(st):
		return SubagentPick{Pick: Pick{Level: st.ClientLevel, Reason: "the client shows only its task's title, which is not that of a search"}}
	default:
		return SubagentPick{}
	}
}

// forSubagent returns the subagent's pick inside the band. Nothing that happens later moves it.
func (s *State) forSubagent(f *Facts) Choice {
	pick, band := s.Subagent.Pick, s.Band(*f)
	choice := Choice{Level: band.Clamp(pick.Level), Source: SourceAuto, Reason: pick.Reason, Note: pick.Note, OneTask: true}
	if choice.Level != pick.Level {
		choice.Reason += band.Excluding(pick.Level)
	}
	choice = s.withinQuota(choice, band)
	choice.Cheap = f.Settings.Subagents == SubagentsModels && s.Subagent.Cheap && choice.Level <= level.Medium
	return choice
}
