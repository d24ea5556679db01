package policy

import (
	"testing"
	"time"

	"effort/internal/router/step"
)

func TestCues(t *testing.T) {
	for typed, want := range map[string]bool{
		"ULTRATHINK":                            true,
		"please Think  Very\r\nHard about it":   true,
		"think carefully.":                      true,
		"Take your time, then fix it":           true,
		"```\nlog\n```\nthink deeply":           true,
		"I think hardware is the cause":         false,
		"I think hard-coded paths are bad":      false,
		"rethink harder cases":                  false,
		"what does this do?\n```\nultrathink":   false,
		"see\n~~~\ntake your time\n~~~\nthanks": false,
	} {
		if got := (Tables{}).minimumOf(typed).Cue.Level == xhigh; got != want {
			t.Errorf("%q: cue = %v", typed, got)
		}
	}
}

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
