package policy

import (
	"testing"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

func TestLevelSetByHandIsLeftAloneUntilItIsBackAtTheUsual(t *testing.T) {
	c := newChat(t, medium, Balanced)
	c.prompt(low)
	c.base.Step.SavedLevel = xhigh // the client saves the choice
	c.expect(c.prompt(low, clientAt(xhigh)), xhigh, NoteByHand)
	c.expect(c.prompt(low), low, "")
}

func TestPassingChoiceDoesNotBecomeTheUsualLevel(t *testing.T) {
	for name, first := range map[string][]option{
		"command line": {clientAt(high), func(f *Facts) { f.Step.SetByHand = true }},
		"max":          {clientAt(level.Max)},
		"ultrathink":   {clientAt(xhigh), text("ultrathink")},
	} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t, medium, Balanced)
			c.base.Step.SavedLevel = level.Unset
			if got := c.prompt(low, first...); !got.ByUser || got.Level < high {
				t.Errorf("first turn: %+v", got)
			}
			c.send(step.Continuation, first...)
			c.expect(c.prompt(low), low, "")
		})
	}
}

func TestEachModelHasItsOwnUsualLevel(t *testing.T) {
	c := newChat(t, medium, Save)
	c.prompt(low)
	c.base.Step = step.Step{Model: "other", ClientLevel: xhigh}
	c.expect(c.prompt(high), high, "")
}

func TestNoLevelIsPickedFor(t *testing.T) {
	for name, c := range map[string]struct {
		option option
		want   level.Level
	}{
		"no effort":    {clientAt(level.Unset), level.Unset},
		"thinking off": {clientAt(level.None), level.None},
		"side request": {func(f *Facts) { f.Step.Loop = step.Side }, high},
		"subagent":     {func(f *Facts) { f.Step.Loop = step.Subagent }, high},
		"bypass":       {func(f *Facts) { f.Step.Bypass = true }, high},
		"off":          {func(f *Facts) { f.Controls.Mode = Off }, high},
	} {
		got := newChat(t, high, Save).prompt(low, text("ultrathink"), c.option)
		if got.Level != c.want || got.Source != SourceClient {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestShadowReportsThePickAndActsOnNothingDerived(t *testing.T) {
	c := newChat(t, high, Save)
	c.base.Settings.Mode = Shadow
	c.expect(c.prompt(low), high, "")
	c.expect(c.enforced, low, "")
	c.expect(c.prompt(low, text("think hard")), high, "")
	c.expect(c.enforced, xhigh, NoteCue)
}

func TestCueLiftsOneTurnAboveTheCeiling(t *testing.T) {
	c := newChat(t, medium, Save)
	c.expect(c.prompt(low, text("take your time")), xhigh, NoteCue)
	c.expect(c.tools(passed("ls")), xhigh, NoteCue)
	c.expect(c.prompt(low), low, "")
	c.expect(c.prompt(low, text("think hard"), clientAt(level.Max)), level.Max, NoteByHand)
}

func TestCueTypedMidTurnHoldsForTheNextTurnToo(t *testing.T) {
	c := newChat(t, medium, Save)
	c.prompt(low)
	c.expect(c.send(step.Continuation, message("think harder", low)), xhigh, NoteCue)
	c.expect(c.prompt(low), xhigh, NoteCue)
	c.expect(c.prompt(low), low, "")
}

func TestACorrectionCountsAfterTheClockIsSetBack(t *testing.T) {
	c := newChat(t, medium, Balanced)
	for _, second := range []int64{9000, 100} {
		c.base.Controls.Correction = Correction{Level: xhigh, At: time.Unix(second, 0)}
		c.expect(c.prompt(low), xhigh, NoteCorrection)
		c.expect(c.prompt(low), low, "")
	}
}

func TestCorrectionSetsTheNextTypedTurnOnly(t *testing.T) {
	c := newChat(t, medium, Save)
	c.prompt(low)
	c.base.Controls.Correction = Correction{Level: xhigh, At: time.Unix(1, 0)}
	c.expect(c.tools(passed("ls")), low, "")
	c.expect(c.send(step.Notification, text("done"), picks(low)), low, "")
	c.expect(c.prompt(low), xhigh, NoteCorrection)
	c.expect(c.prompt(low), low, "")
}

func TestFailuresRaiseInsideTheBand(t *testing.T) {
	c := newChat(t, xhigh, Save)
	c.prompt(low)
	c.expect(c.tools(failed("a"), step.Tool{Result: step.Excused}, step.Tool{Result: step.Unclear}), low, "")
	c.expect(c.tools(failed("b")), medium, NoteFailures)
	c.expect(c.tools(failed("b"), failed("c"), failed("d"), failed("e")), high, NoteFailures)
	c.expect(c.tools(passed("b"), passed("c")), medium, NoteFailures)
	c.expect(c.prompt(low), low, "")

	c = newChat(t, medium, Save)
	c.prompt(medium)
	c.expect(c.tools(failed("a"), failed("b")), medium, "")
}

func TestMidTurnMessageCanOnlyRaiseAndJoinsTheTask(t *testing.T) {
	c := newChat(t, xhigh, Save)
	c.prompt(medium)
	c.expect(c.send(step.Continuation, message("and commit", low)), medium, NoteActiveWork)
	c.expect(c.send(step.Continuation, message("it races", high)), high, NoteMessage)
	c.expect(c.tools(failed("a"), failed("b")), xhigh, NoteMessage)
	c.expect(c.prompt(low, continuing), high, "")
}

func TestNearQuotaStopsRaisesButNotDropsOrTheUser(t *testing.T) {
	c := newChat(t, medium, Balanced)
	c.expect(c.prompt(high, quotaNear), medium, NoteQuota)
	c.expect(c.prompt(low, quotaNear), low, "")
	c.expect(c.prompt(low, quotaNear, text("think hard")), xhigh, NoteCue)
	c.prompt(high)
	c.expect(c.send(step.Continuation, quotaNear), high, "")
}

func TestRuleLowersOnlyCleanContinuations(t *testing.T) {
	c := newChat(t, high, Save)
	c.base.Settings.Steps = Rule
	c.expect(c.prompt(high), high, "")
	c.expect(c.tools(passed("a"), passed("b")), low, "")
	c.expect(c.tools(passed("a"), failed("b")), high, "")
	c.expect(c.tools(step.Tool{Result: step.Unclear}), high, "")
	c.expect(c.send(step.Unknown), high, "")
}
