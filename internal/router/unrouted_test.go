package router_test

import (
	"strings"
	"testing"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

func (r *rig) listen() *[]string {
	var notices []string
	r.router.Notify = func(conversation, notice string) { notices = append(notices, conversation+": "+notice) }
	return &notices
}

func TestAConversationThatNoPickCanMoveIsToldTheCauseAndTheFix(t *testing.T) {
	for _, test := range []struct {
		model        string
		usual, floor level.Level
		goal         policy.Goal
		want         string
	}{
		{"glm-5.4", high, 0, policy.Balanced, "next: every pick in this conversation will be high, because a drop to low on glm-5.4 could not be undone " +
			"without losing the cache: set shift_budget = inf to allow low. Routes still apply."},
		{"qwen3.8-max", medium, 0, policy.Balanced, "the cache, and goal = balanced rules out xhigh: set shift_budget = inf to allow low, or ceiling = xhigh to allow xhigh"},
		{"glm-5.4", high, high, policy.Balanced, "because floor = high rules out low: set floor = low and shift_budget = inf to allow low"},
		{"deepseek-v4-pro", high, 0, policy.Balanced, "has no other level from low to xhigh: choose another model"},
		{"gpt-6-sol", low, 0, policy.Save, "because goal = save rules out medium: set ceiling = medium"},
		{"kimi-k2.6", high, 0, policy.Balanced, "not routed, because kimi-k2.6 takes no effort level: choose another model"},
		{"qwen40-plus", high, 0, policy.Balanced, "the levels of qwen40-plus are not known: run `effort models update`"},
		{"local-coder", high, 0, policy.Balanced, "the levels of local-coder are not known: run `effort models update`"},
		{"seen-coder", high, 0, policy.Balanced, ""},
		{"gpt-5.5", high, 0, policy.Balanced, ""},
		{"gpt-6-sol", low, 0, policy.Balanced, ""},
		{"glm-5.4", low, xhigh, policy.Balanced, ""},
	} {
		r := newCatalogRig(t, "seen-coder", medium)
		r.prompt("medium")
		notices := r.listen()
		r.base.Model, r.settings.Policy.Goal, r.settings.Policy.Floor = test.model, test.goal, test.floor
		r.open("next", test.usual)
		moved := false
		for _, prompt := range []string{"low", "medium", "high", "xhigh"} {
			moved = r.prompt(prompt).Sent != test.usual || moved
			moved = r.tools(step.Failed, step.Failed).Sent != test.usual || moved
		}
		if said := strings.Join(*notices, "\n"); !strings.Contains(said, test.want) || len(*notices) != min(1, len(test.want)) || moved != (said == "") {
			t.Errorf("%+v: said %q, and moved: %t", test, said, moved)
		}
	}
}

func TestOneRequestThatCannotGoInBandIsNoCause(t *testing.T) {
	r := newRig(t, "with-input", medium)
	r.settings.Policy.Goal = policy.Save
	notices := r.listen()
	for turn, inBand := range []bool{false, true, false, false} {
		r.base.Wire.InBand = &inBand
		if r.prompt("medium"); (len(*notices) > 0) != (turn == 3) {
			t.Errorf("turn %d said %q", turn, *notices)
		}
	}
}
