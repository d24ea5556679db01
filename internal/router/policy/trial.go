package policy

// Arm is one side of the randomised trial.
type Arm string

// A control runs at the client's level.
const (
	Routed  Arm = "routed"
	Control Arm = "control"
)

// Unit is what one draw covers.
type Unit string

// The turn is the unit where changes are free both ways. Elsewhere one arm's cache would cost the other.
const (
	PerTurn         Unit = "turn"
	PerConversation Unit = "conversation"
)

// Draw is a unit's place in the trial. It is zero for work that is left out.
type Draw struct {
	Arm  Arm  `json:"arm"`
	Unit Unit `json:"unit"`
	// Share is the probability that the unit had of being a control.
	Share float64 `json:"share"`
}

// AsControl returns what the step would get in a control, whichever arm it is in.
func AsControl(s State, f Facts) Choice { return s.choose(&f, userWords) }

// withDraw enters a new turn in the trial. Nothing here may depend on the pick.
func (s State) withDraw(f *Facts) State {
	if !f.isMain() {
		// A subagent is part of its turn's unit, so a control's subagents are not routed either.
		if f.Settings.Trial > 0 {
			s.Turn.Parent, s.Turn.Draw = f.Parent.State.Turn.Number, f.Parent.State.Turn.Draw
		}
		return s
	}
	share := f.Settings.Trial
	setByUser := s.setByHand(f.Step) || f.Controls.Sticky != Route{} || s.Turn.Minimum != Minimum{} || s.Turn.Corrected != 0 || s.Turn.Remembered != 0
	if share == 0 || !f.Routable() || f.Mode() != Enforce || setByUser {
		return s
	}
	draw := Draw{Arm: Routed, Unit: PerTurn, Share: share}
	if f.Draw < share {
		draw.Arm = Control
	}
	if s.Draw == (Draw{}) && !f.FreeShifts {
		draw.Unit = PerConversation
		s.Draw = draw
	}
	if s.Draw != (Draw{}) {
		draw = s.Draw
	}
	s.Turn.Draw = draw
	return s
}
