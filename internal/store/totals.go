package store

import (
	"context"
	"database/sql"
	"fmt"

	"effort/internal/policy"
	"effort/internal/shift"
	"effort/internal/step"
)

// Totals sums records. A turn counts under each heading that any of its requests earns.
type Totals struct {
	Requests int `json:"requests"`
	Turns    int `json:"turns"`
	// Raised and Lowered count turns that the router sent above or below the client's level.
	Raised  int `json:"raised"`
	Lowered int `json:"lowered"`
	// Held counts turns in which a wanted change was not delivered.
	Held int `json:"held"`
	// WantedHigher and WantedLower count turns in shadow mode for which enforce mode would have wanted another level.
	WantedHigher int `json:"shadow_wanted_higher"`
	WantedLower  int `json:"shadow_wanted_lower"`

	CacheHits int `json:"cache_hits"`
	// MissesAfterChange counts the cache misses of requests at which the router moved the level.
	MissesAfterChange   int `json:"misses_after_change"`
	RecachedAfterChange int `json:"recached_after_change"`
	OtherMisses         int `json:"other_misses"`
	RecachedOther       int `json:"recached_other"`
}

var sumRecords = func() string {
	turns := func(condition string) string {
		return fmt.Sprintf(`count(DISTINCT turn || '/' || conversation) FILTER (WHERE loop = '%s' AND %s)`, step.Main, condition)
	}
	routed := fmt.Sprintf(`source NOT IN ('%s', '%s')`, policy.SourceClient, policy.SourceHand)
	// A level that the client capped is not one that the router moved, so the wish has to point the same way.
	acted := fmt.Sprintf(`mode = '%s' AND %s`, policy.Enforce, routed)
	shadowed := fmt.Sprintf(`mode = '%s' AND %s`, policy.Shadow, routed)
	misses := func(condition string) string {
		return fmt.Sprintf(`count(*) FILTER (WHERE cache = '%[1]s' AND %[2]s),
			coalesce(sum(recached) FILTER (WHERE cache = '%[1]s' AND %[2]s), 0)`, shift.CacheMiss, condition)
	}
	return `SELECT count(*), count(*) FILTER (WHERE starts_turn), ` +
		turns(`sent > client_level AND wanted > client_level AND `+acted) + `, ` +
		turns(`sent < client_level AND wanted < client_level AND `+acted) + `, ` +
		turns(fmt.Sprintf(`delivery = '%s'`, shift.Held)) + `, ` +
		turns(`wanted > sent AND `+shadowed) + `, ` +
		turns(`wanted < sent AND `+shadowed) + `, ` +
		fmt.Sprintf(`count(*) FILTER (WHERE cache = '%s'), `, shift.CacheHit) +
		misses(`changed`) + `, ` +
		misses(`NOT changed`) + ` FROM records WHERE `
}()

// Totals sums the records that pass the filter.
func (s *Store) Totals(ctx context.Context, filter Filter) (t Totals, err error) {
	where := filter.where()
	err = s.flushAndQuery(ctx, bind(sumRecords+where.query, where.args...), func(row *sql.Rows) error {
		return row.Scan(&t.Requests, &t.Turns, &t.Raised, &t.Lowered, &t.Held, &t.WantedHigher, &t.WantedLower,
			&t.CacheHits, &t.MissesAfterChange, &t.RecachedAfterChange, &t.OtherMisses, &t.RecachedOther)
	})
	return t, err
}
