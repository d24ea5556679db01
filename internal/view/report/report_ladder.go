package report

import (
	"context"
	"fmt"
)

func init() { addTopic(topic{"ladder", 70, buildLadder}) }

// buildLadder says how often each rung of `effort solve` sufficed.
func buildLadder(ctx context.Context, in Input) (any, []Line, error) {
	totals, err := in.Store.RungTotals(ctx, in.Since)
	texts := make([]string, len(totals))
	for i, t := range totals {
		texts[i] = fmt.Sprintf("rung %d at %s sufficed in %s of %s (%.0f%%)",
			t.Rung, t.Level, number(t.Passed), count(t.Tried, "attempt"), 100*float64(t.Passed)/float64(t.Tried))
		if t.Model != "" {
			texts[i] = t.Model + ": " + texts[i]
		}
		if t.MeanCost != nil {
			texts[i] += ", " + dollars(*t.MeanCost) + " each"
		}
	}
	return totals, labelled("Ladder", texts...), err
}
