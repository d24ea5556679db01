package policy

import (
	"testing"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

func TestTheClientsLiftForACueIsNotSetByHand(t *testing.T) {
	c := newChat(t, medium, Balanced)
	c.prompt(low, text("ultrathink"), clientAt(xhigh))
	c.base.Controls.Clear(time.Unix(1, 0))
	c.expect(c.send(step.Continuation, clientAt(xhigh)), low, "")

	c.prompt(low, clientAt(xhigh))
	c.prompt(low, text("ultrathink"), clientAt(xhigh))
	c.base.Controls.Clear(time.Unix(2, 0))
	c.expect(c.send(step.Continuation, clientAt(xhigh)), xhigh, NoteByHand)
}

func TestTheNextPromptIsForeseenAtTheClientsOwnLevel(t *testing.T) {
	c := newChat(t, medium, Balanced)
	c.base.Step.Loop = step.Main
	foresee := func(last, want level.Level) {
		t.Helper()
		next := c.state.NextPrompt(step.Step{Loop: step.Main, Kind: step.Prompt, Model: "m", ClientLevel: last}, c.base.Controls)
		if (next.Model == "") != (want == level.Unset) || next.Model != "" && next.ClientLevel != want {
			t.Errorf("got %q at %v, want %v", next.Model, next.ClientLevel, want)
		}
	}
	c.prompt(low, text("ultrathink"), clientAt(xhigh), func(f *Facts) { f.Step.SavedLevel = level.Unset })
	foresee(xhigh, level.Unset)
	c.prompt(low, clientAt(high))
	c.prompt(low, text("ultrathink"), clientAt(xhigh))
	foresee(xhigh, high)
	c.prompt(low, clientAt(level.Max), func(f *Facts) { f.Step.Skill = "deep" })
	foresee(level.Max, high)

	c.base.Controls.Client = Correction{Level: low, At: time.Unix(1, 0)}
	foresee(level.Max, low)
	c.base.Controls.Client = Correction{At: time.Unix(2, 0)}
	foresee(level.Max, level.Unset)
	c.prompt(low)
	foresee(medium, medium)
}
