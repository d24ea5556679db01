package router

import (
	"cmp"
	"context"
	"slices"
	"time"

	"effort/internal/router/record"
	"effort/internal/router/step"
)

const (
	// QuotaPrefix starts the names of the notes that hold an account's rate limits. The rest is the account.
	QuotaPrefix = "quota/"
	// QuotaNearPercent is the use of a subscription's window at which automatic raises stop.
	QuotaNearPercent = 80
	// A reading that names no reset is trusted for the shortest window that subscriptions have.
	undatedQuotaLasts = 5 * time.Hour
	longestQuotaLasts = 31 * 24 * time.Hour
)

// quotaNote is shared by an account's conversations, so that a new one knows before its first reply.
func quotaNote(rec record.Record) string { return QuotaPrefix + cmp.Or(rec.Account, rec.Client) }

func (r *Router) saveQuota(ctx context.Context, rec record.Record) {
	if len(rec.RateLimits) == 0 {
		return
	}
	limits := slices.Clone(rec.RateLimits)
	for i := range limits {
		if limits[i].ResetsAt.IsZero() {
			limits[i].ResetsAt = rec.Time.Add(undatedQuotaLasts)
		}
	}
	r.Store.SaveNote(ctx, quotaNote(rec), limits, rec.Time.Add(longestQuotaLasts))
}

func (r *Router) quotaNear(ctx context.Context, rec record.Record) bool {
	limits := readNote[[]step.RateLimit](ctx, r, quotaNote(rec), rec.Time)
	return slices.ContainsFunc(limits, func(limit step.RateLimit) bool {
		return limit.UsedPercent >= QuotaNearPercent && limit.ResetsAt.After(rec.Time)
	})
}
