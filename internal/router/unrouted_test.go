package router_test

import (
	"strings"
	"testing"

	"effort/internal/policy"
)

func TestAGoalThatLeavesOneLevelIsNamed(t *testing.T) {
	for goal, want := range map[policy.Goal]int{policy.Save: 1, policy.Balanced: 0} {
		r := newRig(t, "any-step", low)
		r.settings.Policy.Goal = goal
		var notices []string
		r.router.Notify = func(notice string) { notices = append(notices, notice) }
		r.prompt("high deadlock")
		r.prompt("low commit")
		if got := strings.Count(strings.Join(notices, "\n"), "leaves no level but your usual low"); got != want || len(notices) != want {
			t.Errorf("goal %s said %q", goal, notices)
		}
	}
}
