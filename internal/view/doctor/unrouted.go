package doctor

import (
	"context"
	"time"

	"effort/internal/store"
	"effort/internal/view/report"
)

// unroutedWithin is short, so that a warning goes soon after its cause is fixed.
const unroutedWithin = 7 * day

func checkUnrouted(ctx context.Context, s *store.Store, now time.Time) (findings []Finding) {
	unrouted, err := report.CountUnrouted(ctx, s, store.Filter{Since: now.Add(-unroutedWithin)}, now)
	if err != nil {
		return []Finding{explained("store", Problem, err.Error())}
	}
	causes, rest := unrouted.Commonest()
	for _, cause := range causes {
		findings = append(findings, Finding{"unrouted", Warning, "in the last 7 days, " + cause.Text(now), cause.Fix})
	}
	if rest != "" {
		findings = append(findings, Finding{"unrouted", Warning, "and " + rest, "see them all with `effort status --since 7d --json`"})
	}
	return findings
}
