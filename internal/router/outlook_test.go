package router_test

import (
	"testing"

	"effort/internal/router/policy"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

func TestOutlookTellsWhatTheNextRequestDoes(t *testing.T) {
	for model, want := range map[string]shift.Delivery{"any-step": shift.InBand, "with-input": shift.Held, "top-level": shift.Held} {
		r := newRig(t, model, medium)
		r.outcome.InBand = new(model != "top-level")
		r.prompt("medium")
		outlook, err := r.router.SetRoute(t.Context(), step.Step{Conversation: "c", Kind: step.Continuation}, policy.Route{Level: xhigh})
		if err != nil || outlook.Choice.Level != xhigh || outlook.Plan.Delivery != want {
			t.Fatalf("%s: %+v, %v", model, outlook, err)
		}
		r.base.Wire.InBandInHistory = *r.outcome.InBand
		r.expect(r.tools(step.OK), outlook.Plan.Level, want, outlook.Note)
	}
}

func TestOutlookChangesNothing(t *testing.T) {
	r := newRig(t, "any-step", medium)
	next := step.Step{Conversation: "c", Kind: step.Prompt}
	if outlook, _ := r.router.Outlook(t.Context(), next); outlook.Known || outlook.Mode != policy.Enforce {
		t.Errorf("before any request: %+v", outlook)
	}
	r.prompt("low, but ultrathink")
	if outlook, _ := r.router.Outlook(t.Context(), next); outlook.Minimum.Level() != 0 {
		t.Errorf("the floor outlasts its turn: %+v", outlook)
	}
	if got := r.tools(step.OK); got.Sent != xhigh || got.Turn != 1 {
		t.Errorf("%+v", got)
	}
}
