package router_test

import (
	"strings"
	"testing"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

func newSwitchingRig(t *testing.T) *rig {
	r := newRig(t, "any-step", high)
	r.settings.ModelSwitch, r.base.Wire.SwitchesModel = true, true
	return r
}

func (r *rig) stick(route policy.Route) {
	_ = r.store.UpdateControls(r.t.Context(), "c", func(c *policy.Controls) { c.Sticky = route })
}

func (r *rig) expectModel(model, reason string) {
	r.t.Helper()
	if got := r.tools(step.OK); got.Model != model || !strings.Contains(got.Reason, reason) {
		r.t.Errorf("went to %s (%s), want %s (%s)", got.Model, got.Reason, model, reason)
	}
}

func TestMainLoopSwitchesOnlyWhenAllowedAndKnownToFit(t *testing.T) {
	r := newSwitchingRig(t)
	r.outcome.Usage = step.Usage{}
	r.prompt("high")
	r.stick(policy.Route{Model: "top-level"})
	r.outcome.Usage = step.Usage{CacheRead: 100_000}
	r.expectModel("any-step", "not known to fit")
	r.settings.ModelSwitch = false
	r.expectModel("any-step", "model_switch")
	r.settings.ModelSwitch = true
	r.expectModel("top-level", "")
	r.outcome.Usage.CacheRead = 190_000
	r.expectModel("top-level", "")
	r.expectModel("any-step", "may not fit")
}

func TestRouteThatTheUserDidNotTypePassesThePriceGate(t *testing.T) {
	r := newSwitchingRig(t)
	r.prompt("high")
	if _, err := r.router.SetRoute(t.Context(), step.Step{Conversation: "c"}, policy.Route{Model: "top-level"}); err != nil {
		t.Fatal(err)
	}
	r.expectModel("any-step", "$0.480")
	r.settings.ShiftBudget = 1
	r.expectModel("top-level", "")
	if got := r.prompt("high"); got.Model != "any-step" || got.ClientModel != "" {
		t.Errorf("the route outlasted its turn: %+v", got)
	}
}

func TestModelThatTakesNoEffortGetsNoneEvenUnderAFloor(t *testing.T) {
	r := newSwitchingRig(t)
	r.stick(policy.Route{Model: "no-effort"})
	got := r.prompt("high, ultrathink")
	r.expect(got, level.Unset, shift.None, policy.NoteCue)
	if got.Model != "no-effort" || got.ClientModel != "any-step" {
		t.Errorf("%+v", got)
	}
}

func TestDoorThatCannotSwitchSaysSo(t *testing.T) {
	r := newSwitchingRig(t)
	r.base.Wire.SwitchesModel = false
	r.stick(policy.Route{Model: "top-level"})
	r.expectModel("any-step", "cannot be moved")
}
