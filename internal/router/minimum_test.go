package router_test

import (
	"regexp"
	"testing"
	"time"

	"pgregory.net/rapid"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/testkit/proptest"
)

var escalateWhenStuck = policy.Tables{
	Phases: policy.DefaultPhases(), Prompts: []policy.PromptRule{{Pattern: regexp.MustCompile("stuck"), Phase: "escalate"}},
}

func TestThePriceGateNeverHoldsARouteBelowTheFloor(t *testing.T) {
	r := newRig(t, "top-level", medium)
	r.settings.Policy.Tables = escalateWhenStuck
	r.prompt("medium")
	r.expect(r.prompt("/effort-medium medium stuck"), medium, shift.Held, policy.NoteCache)
	r.expect(r.prompt("/effort-high medium stuck"), level.Max, shift.Paid, "escalate")
}

func TestNoSequenceOfEventsSendsALevelBelowTheFloor(t *testing.T) {
	anyLevel := rapid.SampledFrom([]level.Level{low, medium, high, xhigh, level.Max})
	proptest.Check(t, func(rt *rapid.T) {
		model := rapid.SampledFrom([]string{"top-level", string(catalog.AnyStep), string(catalog.WithInput)}).Draw(rt, "model")
		r := newRig(t, model, rapid.SampledFrom([]level.Level{low, medium, high}).Draw(rt, "usual"))
		r.settings.Policy.Steps = rapid.SampledFrom([]policy.Steps{policy.Raise, policy.Rule}).Draw(rt, "steps")
		r.settings.Policy.Tables = escalateWhenStuck
		r.prompt("medium")
		var floor, next level.Level
		typed := func(rt *rapid.T) (string, level.Level) {
			l := anyLevel.Draw(rt, "floor")
			i := rapid.IntRange(0, 3).Draw(rt, "text")
			return []string{"low", "high", "low ultrathink", "/effort-" + l.String() + " low"}[i], []level.Level{0, 0, xhigh, l}[i]
		}
		check := func(got record.Record) {
			if got.Sent < floor {
				rt.Fatalf("sent %v (%s), below the floor, %v", got.Sent, got.Reason, floor)
			}
		}
		rt.Repeat(map[string]func(*rapid.T){
			"prompt": func(rt *rapid.T) {
				words, l := typed(rt)
				floor, next = max(l, next), 0
				check(r.prompt(words + rapid.SampledFrom([]string{"", " stuck"}).Draw(rt, "rule")))
			},
			"message": func(rt *rapid.T) {
				words, l := typed(rt)
				floor, next = max(floor, l), max(next, l)
				check(r.send(saying(words)))
			},
			"clean step":  func(*rapid.T) { check(r.tools(step.OK)) },
			"failed step": func(*rapid.T) { check(r.tools(step.Failed)) },
			"pause":       func(*rapid.T) { r.now = r.now.Add(2 * time.Hour) },
			"sticky":      func(rt *rapid.T) { r.stick(policy.Route{Level: anyLevel.Draw(rt, "sticky")}) },
			"no sticky":   func(*rapid.T) { r.stick(policy.Route{}) },
			"route": func(rt *rapid.T) {
				if _, err := r.router.SetRoute(t.Context(), step.Step{Conversation: "c", Kind: step.Continuation}, policy.Route{Level: anyLevel.Draw(rt, "route")}); err != nil {
					rt.Fatal(err)
				}
			},
		})
	})
}
