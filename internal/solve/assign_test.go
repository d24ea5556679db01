package solve

import (
	"context"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"effort/internal/classify"
	"effort/internal/router/level"
)

// believes is a classifier that is silent when it has no belief.
type believes classify.Probabilities

func (b believes) Classify(ctx context.Context, _ classify.Input) (classify.Verdict, error) {
	if b == (believes{}) {
		<-ctx.Done()
	}
	return classify.Verdict{Effort: classify.Probabilities(b), Threshold: 0.5}, ctx.Err()
}

func TestACheaperWorkerNeedsEverythingInItsFavour(t *testing.T) {
	const routine = "Rename it.\r\n**ROUTINE:** Yes\r\n- RISK: low\r\nNOTE: `src/a.go:12` has the only caller\r\n"
	sure := believes{Low: 0.9, High: 0.1}
	workers := []seat{{name: "tiny", ceiling: level.Low}, {name: "small"}, {name: "last"}}
	for name, c := range map[string]struct {
		terms  string
		belief believes
		want   string
	}{
		"rote":          {routine, sure, "tiny"},
		"ordinary":      {routine, believes{Low: 0.5, Medium: 0.36, High: 0.14}, "small"},
		"doubt":         {routine, believes{Low: 0.84, High: 0.16}, "last"},
		"silence":       {routine, believes{}, "last"},
		"no architect":  {"", sure, "last"},
		"not routine":   {routine + "ROUTINE: no", sure, "last"},
		"echoed orders": {strings.Replace(routine, "Yes", "yes or no", 1), sure, "last"},
		"high risk":     {strings.Replace(routine, "low", "high", 1), sure, "last"},
		"invented file": {strings.Replace(routine, "a.go", "b.go", 1), sure, "last"},
	} {
		synctest.Test(t, func(t *testing.T) {
			got, why := assignment{"task", c.terms, fstest.MapFS{"src/a.go": {}}, c.belief}.choose(t.Context(), workers)
			if got.name != c.want {
				t.Errorf("%s: got %s (%s), want %s", name, got.name, why, c.want)
			}
		})
	}
}
