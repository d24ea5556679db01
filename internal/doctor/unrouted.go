package doctor

import (
	"context"
	"time"

	"effort/internal/report"
	"effort/internal/store"
)

// unroutedWithin is short, so that a warning goes soon after its cause is fixed.
const unroutedWithin = 7 * day

func checkUnrouted(ctx context.Context, s *store.Store, now time.Time) (findings []Finding) {
	unrouted, err := report.CountUnrouted(ctx, s, store.Filter{Since: now.Add(-unroutedWithin)}, now)
	if err != nil {
		return []Finding{explained("store", Problem, err.Error())}
	}
	for _, cause := range unrouted.Causes {
		findings = append(findings, Finding{"unrouted", Warning, "in the last 7 days, " + cause.Text(now), cause.Fix})
	}
	return findings
}
