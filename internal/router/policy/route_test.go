package policy

import (
	"regexp"
	"testing"
	"time"

	"pgregory.net/rapid"

	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/testkit/proptest"
)

func newRoutedChat(t *testing.T) *chat {
	c := newChat(t, medium, Balanced)
	c.base.Settings.Tables = Tables{
		Phases:  DefaultPhases(),
		Prompts: []PromptRule{{regexp.MustCompile(`^plan`), "plan"}, {regexp.MustCompile(`^tidy`), "apply"}},
		Skills:  map[string]string{"deploy": "apply"},
		Agents:  map[string]string{"plan": "judge"},
	}
	c.base.Settings.Seats = DefaultSeats()
	return c
}

func asSubagent(agentType string) option {
	return func(f *Facts) { f.Step.Loop, f.Step.AgentType = step.Subagent, agentType }
}

func TestPrecedence(t *testing.T) {
	sticky := func(f *Facts) { f.Controls.Sticky = Route{Level: high} }
	for name, c := range map[string]struct {
		options []option
		want    level.Level
		source  Source
	}{
		"sticky beats the turn's route":  {[]option{sticky, text("plan it")}, high, SourceSticky},
		"sticky beats a level by hand":   {[]option{sticky, clientAt(low)}, high, SourceSticky},
		"a cue lifts a sticky route":     {[]option{sticky, text("ultrathink")}, xhigh, SourceMinimum},
		"a route leaves the band":        {[]option{text("plan it")}, xhigh, SourceRoute},
		"a level by hand skips a route":  {[]option{text("plan it"), clientAt(low)}, low, SourceHand},
		"a typed skill sets its route":   {[]option{func(f *Facts) { f.Step.Skill = "Deploy" }}, low, SourceRoute},
		"/effort-low lowers the pick":    {[]option{text("/effort-low go")}, low, SourceMinimum},
		"/effort-low beats by hand":      {[]option{text(" /Effort-LOW\r\ngo"), clientAt(xhigh)}, low, SourceMinimum},
		"the higher of two floors holds": {[]option{text("/effort-low think hard")}, xhigh, SourceMinimum},
		"a command must lead":            {[]option{text("what is /effort-low for?")}, medium, SourceAuto},
		"a plan is not the user's words": {[]option{text("plan: ultrathink"), func(f *Facts) { f.Step.Approved = true }}, medium, SourceAuto},
		"a listed subagent":              {[]option{asSubagent("Plan"), sticky}, xhigh, SourceRoute},
		"an unlisted subagent":           {[]option{asSubagent("other"), sticky, text("/effort-max go")}, medium, SourceClient},
	} {
		if got := newRoutedChat(t).prompt(medium, c.options...); got.Level != c.want || got.Source != c.source {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestTypedFloorLiftsALowRouteAndLetsAHigherOnePass(t *testing.T) {
	c := newRoutedChat(t)
	c.prompt(high, text("/effort-medium go"))
	c.state.Turn.Route = Route{Level: low, By: "the route tool"}
	c.expect(c.tools(), medium, "/effort-medium")
	c.state.Turn.Route = c.base.Settings.Tables.Phase("Escalate", "the route tool")
	c.expect(c.tools(), level.Max, "escalate")
}

func TestOnlyCommandsActInShadowMode(t *testing.T) {
	c := newRoutedChat(t)
	c.base.Settings.Mode = Shadow
	c.expect(c.prompt(low, text("plan it, and think hard")), medium, "")
	c.expect(c.prompt(low, text("/effort-high go")), high, "/effort-high")
	c.base.Controls.Sticky.Level = low
	c.expect(c.prompt(high), low, NoteSticky)
}

func TestCueCanStandForAPhase(t *testing.T) {
	c := newRoutedChat(t)
	c.base.Settings.Tables.Phases["escalate"] = Route{Level: level.Max, Model: "big"}
	c.base.Settings.Tables.Cues = map[string]string{"ultrathink": "escalate"}
	if got := c.prompt(low, text("think hard, ultrathink")); got.Level != level.Max || got.Model != "big" || !got.ModelByUser {
		t.Errorf("%+v", got)
	}
	c.expect(c.prompt(low, text("think hard")), xhigh, NoteCue)
}

func TestFloorWithNoPromptCountsAsTypedWithTheNextRequest(t *testing.T) {
	c := newRoutedChat(t)
	c.base.Controls.Minimum = Correction{high, time.Unix(1, 0)}
	c.expect(c.send(step.Notification, text("done"), picks(low)), low, "")
	c.expect(c.prompt(low), high, "/effort-high")
	c.expect(c.prompt(low), low, "")
	c.base.Controls.Minimum = Correction{xhigh, time.Unix(2, 0)}
	c.expect(c.tools(), xhigh, "/effort-xhigh")
	c.expect(c.prompt(low), xhigh, "/effort-xhigh")
	c.expect(c.prompt(low), low, "")
}

func TestClearDropsFloorsAndRoutesOnce(t *testing.T) {
	c := newRoutedChat(t)
	c.base.Controls.Sticky.Level = high
	c.prompt(low, text("plan it"))
	c.send(step.Continuation, message("ultrathink", low))
	c.base.Controls.Clear(time.Unix(1, 0))
	c.expect(c.tools(), low, "")
	c.expect(c.prompt(low), low, "")
	c.expect(c.prompt(low, text("ultrathink")), xhigh, NoteCue)
}

func TestUndeliveredRouteCarriesIntoAContinuation(t *testing.T) {
	c := newRoutedChat(t)
	c.prompt(medium)
	c.state.Turn.Route = Route{Level: xhigh, By: "the route tool"}
	c.state = c.state.Delivered(c.tools(), medium)
	c.expect(c.prompt(medium, continuing), xhigh, "set by the route tool")
	c.expect(c.prompt(medium, continuing), medium, "")
}

func TestDisabledIsOffUntilTheUserTurnsItOn(t *testing.T) {
	c := newRoutedChat(t)
	c.base.Settings.Disabled = true
	c.expect(c.prompt(low), medium, "")
	c.base.Controls.Enabled = true
	c.expect(c.prompt(low), low, "")
}

func TestFollowUpClimbsOneLevelPastTheBand(t *testing.T) {
	c := newChat(t, medium, Save)
	followUp := func(f *Facts) { f.Step.FollowUp, f.Step.Text = true, "FAIL: think hard" }
	c.prompt(medium)
	c.expect(c.prompt(low, followUp), high, NoteClimb)
	c.expect(c.prompt(low), low, "")
}

func TestNoSequenceOfEventsGoesBelowTheFloor(t *testing.T) {
	anyLevel := rapid.SampledFrom([]level.Level{low, medium, high, xhigh, level.Max})
	picked := rapid.SampledFrom([]level.Level{low, medium, high, xhigh})
	proptest.Check(t, func(rt *rapid.T) {
		c := newRoutedChat(t)
		c.base.Settings.Steps = rapid.SampledFrom([]Steps{Raise, Rule, Checkpoint}).Draw(rt, "steps")
		c.base.Settings.Ceiling = picked.Draw(rt, "ceiling")
		c.base.Settings.Trial = rapid.SampledFrom([]float64{0, 1}).Draw(rt, "trial")
		var floor, next level.Level
		var clock int64
		typed := func(rt *rapid.T) (string, level.Level) {
			l := anyLevel.Draw(rt, "floor")
			i := rapid.IntRange(0, 3).Draw(rt, "text")
			return []string{"tidy up", "go", "ultrathink", "/effort-" + l.String() + " go"}[i], []level.Level{0, 0, xhigh, l}[i]
		}
		check := func(got Choice) {
			if got.Level < floor {
				rt.Fatalf("%+v is below the floor, %v", got, floor)
			}
		}
		rt.Repeat(map[string]func(*rapid.T){
			"prompt": func(rt *rapid.T) {
				words, l := typed(rt)
				floor, next = max(l, next), 0
				check(c.prompt(picked.Draw(rt, "pick"), text(words)))
			},
			"message": func(rt *rapid.T) {
				words, l := typed(rt)
				floor, next = max(floor, l), max(next, l)
				check(c.send(step.Continuation, message(words, low)))
			},
			"notification": func(*rapid.T) { floor = 0; c.send(step.Notification, text("done"), picks(low)) },
			"clean step":   func(*rapid.T) { check(c.tools(passed("a"))) },
			"failed step": func(*rapid.T) {
				check(c.send(step.Continuation, quotaNear, func(f *Facts) { f.Step.Tools = []step.Tool{failed("a")} }))
			},
			"route":   func(rt *rapid.T) { c.state.Turn.Route = Route{Level: anyLevel.Draw(rt, "route")} },
			"skill":   func(*rapid.T) { c.state.Turn.Route = Route{} },
			"reading": func(*rapid.T) { c.state.Turn.Checkpoint = low },
			"sticky":  func(rt *rapid.T) { c.base.Controls.Sticky.Level = anyLevel.Draw(rt, "sticky") },
			"by hand": func(rt *rapid.T) { c.base.Step.ClientLevel = anyLevel.Draw(rt, "client") },
			"wrong":   func(*rapid.T) { clock++; c.base.Controls.Correction = Correction{low, time.Unix(clock, 0)} },
			"clear":   func(*rapid.T) { clock++; floor, next = 0, 0; c.base.Controls.Clear(time.Unix(clock, 0)) },
		})
	})
}
