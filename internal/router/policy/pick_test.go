package policy

import (
	"testing"

	"effort/internal/classify"
	"effort/internal/router/step"
)

func TestPickStaysInTheBandAndLastsTheTurn(t *testing.T) {
	c := newChat(t, medium, Balanced)
	c.expect(c.prompt(low), low, "")
	c.expect(c.tools(passed("ls")), low, "")
	c.expect(c.prompt(xhigh), high, "")
}

func TestDropNeedsSufficientContext(t *testing.T) {
	c := newChat(t, high, Save)
	c.expect(c.prompt(low, lackingContext), high, NoteNeedsContext)
	// The hold is not passed on: a follow-up's floor is the classifier's own estimate.
	c.expect(c.prompt(medium, continuing), medium, "")
}

func TestMissingContextShowsOnlyWhenItChangedTheLevel(t *testing.T) {
	c := newChat(t, medium, Quality)
	c.expect(c.prompt(high, lackingContext), high, "")
	c.expect(c.prompt(low, lackingContext), medium, "")
}

func TestUnfamiliarPromptKeepsTheUsualLevel(t *testing.T) {
	c := newChat(t, medium, Balanced)
	unfamiliar := func(f *Facts) { f.Answers.Prompt.Unfamiliar = true }
	c.expect(c.prompt(low, unfamiliar), medium, "")
	c.expect(c.prompt(xhigh, unfamiliar), medium, "")
}

func TestContinuationKeepsItsTasksFloor(t *testing.T) {
	c := newChat(t, medium, Balanced)
	c.prompt(high)
	c.expect(c.prompt(low, continuing), high, "")
	c.expect(c.prompt(low), low, "")
}

func TestEmptyPromptInherits(t *testing.T) {
	empty := text(" \n")
	t.Run("the last level chosen", func(t *testing.T) {
		c := newChat(t, high, Save)
		c.prompt(low)
		c.expect(c.send(step.Prompt, empty), low, "")
	})
	t.Run("at least the usual level after an unanswered turn", func(t *testing.T) {
		c := newChat(t, medium, Balanced)
		c.prompt(low)
		c.expect(c.prompt(low, unanswered), medium, "router: timeout")
		c.expect(c.send(step.Prompt, empty), medium, "")
		c.prompt(high)
		c.prompt(low, unanswered)
		c.expect(c.send(step.Prompt, empty), high, "")
	})
	t.Run("nothing from a turn set by hand, which also clears a drop", func(t *testing.T) {
		c := newChat(t, medium, Balanced)
		c.prompt(low)
		c.prompt(high, clientAt(xhigh))
		c.expect(c.send(step.Prompt, empty), medium, "")
	})
}

func TestNotificationLeavesTheTaskAlone(t *testing.T) {
	c := newChat(t, xhigh, Save)
	c.prompt(xhigh)
	c.expect(c.send(step.Notification, text("ultrathink"), picks(low)), low, "")
	c.expect(c.send(step.Notification, text("done"), picks(low), lackingContext), high, NoteNeedsContext)
	c.expect(c.prompt(low, continuing), xhigh, "")
}

func TestQueuedPromptCanRaiseTheTurn(t *testing.T) {
	c := newChat(t, high, Save)
	c.expect(c.prompt(low, func(f *Facts) { f.Answers.Queued = []classify.Verdict{verdictFor(high), verdictFor(low)} }), high, "")
}

func TestPlanModeDoesNotDrop(t *testing.T) {
	c := newChat(t, medium, Balanced)
	planning := func(f *Facts) { f.Step.PlanMode = true }
	c.expect(c.prompt(low, planning), medium, "")
	c.expect(c.prompt(high, planning), high, "")
}

func TestInterruptingALoweredTurnRestoresTheUsualLevel(t *testing.T) {
	c := newChat(t, high, Save)
	interrupted := func(f *Facts) { f.Step.Interrupted = true }
	c.prompt(low)
	c.expect(c.prompt(low, interrupted), high, "")
	c.expect(c.prompt(low, interrupted), low, "")
}

func TestHeldRaiseCarriesIntoAContinuation(t *testing.T) {
	for continues, want := range map[bool]Choice{true: {Level: high, Note: NoteFailures}, false: {Level: medium}} {
		c := newChat(t, high, Save)
		c.prompt(medium)
		c.state = c.state.Delivered(c.tools(failed("a"), failed("b")), medium)
		c.expect(c.prompt(medium, func(f *Facts) {
			if continues {
				continuing(f)
			}
		}), want.Level, want.Note)
	}
}
