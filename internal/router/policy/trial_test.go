package policy

import "testing"

func draws(number float64, free bool) option {
	return func(f *Facts) { f.Draw, f.FreeShifts = number, free }
}

func newTrial(t *testing.T) *chat {
	c := newChat(t, medium, Balanced)
	c.base.Settings.Trial = 0.5
	return c
}

func TestTrialDrawsEachTurnWhereChangesAreFree(t *testing.T) {
	c := newTrial(t)
	c.expect(c.prompt(high, draws(0.49, true)), medium, NoteControl)
	c.expect(c.enforced, high, "")
	c.expect(c.tools(failed("a"), failed("b")), medium, NoteControl)
	c.expect(c.prompt(high, draws(0.5, true)), high, "")
	if want := (Draw{Routed, PerTurn, 0.5}); c.state.Turn.Draw != want {
		t.Errorf("got %+v", c.state.Turn.Draw)
	}
}

func TestTrialDrawsOnceWhereTheyAreNot(t *testing.T) {
	c := newTrial(t)
	c.prompt(low, draws(0.1, false))
	c.expect(c.prompt(low, draws(0.9, true)), medium, NoteControl)
	if c.state.Turn.Draw.Unit != PerConversation {
		t.Errorf("got %+v", c.state.Turn.Draw)
	}
}

func TestTrialLeavesOutWhatTheUserSet(t *testing.T) {
	for name, set := range map[string]option{
		"by hand": clientAt(high),
		"cue":     text("think hard"),
		"sticky":  func(f *Facts) { f.Controls.Sticky.Level = high },
		"shadow":  func(f *Facts) { f.Settings.Mode = Shadow },
	} {
		c := newTrial(t)
		if c.prompt(low, draws(0, true), set); c.state.Turn.Draw != (Draw{}) {
			t.Errorf("%s: drawn as %+v", name, c.state.Turn.Draw)
		}
	}
}
