package policy

import (
	"testing"
	"time"

	"effort/internal/router/step"
)

func TestApprovingAPlanSpendsNothingThatTheUserAskedFor(t *testing.T) {
	approved := func(f *Facts) { f.Step.Approved = true }
	c := newChat(t, medium, Balanced)
	c.prompt(low)
	c.send(step.Continuation, message("ultrathink", low))
	c.expect(c.prompt(low, approved), xhigh, NoteCue)
	c.expect(c.prompt(low), xhigh, NoteCue)
	c.expect(c.prompt(low), low, "")

	c.base.Controls.Correction = Correction{xhigh, time.Unix(1, 0)}
	c.prompt(low)
	c.expect(c.prompt(low, approved), xhigh, NoteCorrection)
	c.expect(c.prompt(low), low, "")
}
