package router_test

import (
	"slices"
	"testing"

	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/step"
)

// The trial leaves out what is alike, which is fair only if both arms agree on where they first differ.
func TestBothArmsAgreeOnWhereTheyFirstDiffer(t *testing.T) {
	for name, c := range map[string]struct {
		steps policy.Steps
		work  func(r *rig) []record.Record
		want  int
	}{
		"nowhere": {policy.Raise, func(r *rig) []record.Record { return []record.Record{r.prompt("medium x"), r.tools(step.Failed)} }, -1},
		"a pick":  {policy.Raise, func(r *rig) []record.Record { return []record.Record{r.prompt("low x")} }, 0},
		"a raise": {policy.Raise, func(r *rig) []record.Record {
			return []record.Record{r.prompt("medium x"), r.tools(step.OK), r.tools(step.Failed, step.Failed)}
		}, 2},
		"the step rule": {policy.Rule, func(r *rig) []record.Record { return []record.Record{r.prompt("medium x"), r.tools(step.OK)} }, 1},
		"checkpoints":   {policy.Checkpoint, func(r *rig) []record.Record { return []record.Record{r.prompt("medium x")} }, 0},
		"a subagent": {policy.Raise, func(r *rig) []record.Record {
			return []record.Record{r.prompt("medium x"), r.send(func(st *step.Step) {
				st.Loop, st.Agent, st.Kind, st.Text = step.Subagent, "a", step.Prompt, "medium y"
			})}
		}, 1},
	} {
		for arm, draw := range map[policy.Arm]float64{policy.Control: 0, policy.Routed: 0.9} {
			r := newRig(t, "top-level", medium)
			r.settings.Policy.Trial, r.settings.Policy.Steps, r.router.Draw = 0.5, c.steps, func() float64 { return draw }
			records := c.work(r)
			got := slices.IndexFunc(records, func(rec record.Record) bool { return !rec.ArmsAlike })
			if last := records[len(records)-1]; got != c.want || last.Trial.Arm != arm {
				t.Errorf("%s, as %s: first differs at %d, and ends in %+v", name, arm, got, last.Trial)
			}
		}
	}
}
