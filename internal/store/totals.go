package store

import (
	"context"
	"database/sql"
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

const countTurns = `SELECT coalesce(sum(starts), 0), count(*) FILTER (WHERE raised > 0), count(*) FILTER (WHERE lowered > 0),
	count(*) FILTER (WHERE held > 0), count(*) FILTER (WHERE wanted_higher > 0), count(*) FILTER (WHERE wanted_lower > 0) FROM `

// Totals sums the records that pass the filter. Over all conversations it reads only the rollups, and so
// counts pruned records too, and a turn in the period in which it began.
func (s *Store) Totals(ctx context.Context, filter Filter) (t Totals, err error) {
	sumRequests := `SELECT ` + each("coalesce(sum(%s), 0)", hourSums) + ` FROM `
	requests := bind(sumRequests+`(`+hoursSince+`) AS parts`, splitAtHour(filter.Since)...)
	turns := bind(countTurns+`turns WHERE started >= $1`, nanos(filter.Since))
	if filter.Conversation != "" {
		where := filter.where()
		chosen := ` WHERE id IN (SELECT id FROM records WHERE ` + where.query + `)`
		requests = bind(sumRequests+`hour_parts`+chosen, where.args...)
		turns = bind(countTurns+`(SELECT `+each("sum(%[1]s) AS %[1]s", turnSums)+` FROM turn_parts`+chosen+` GROUP BY turn) AS parts`, where.args...)
	}

	var sums Sums
	if err := s.flushAndQuery(ctx, requests, func(row *sql.Rows) error { return row.Scan(sums.targets()...) }); err != nil {
		return t, err
	}
	t.Requests, t.CacheHits = sums.Requests, sums.AfterChange.Hits+sums.Other.Hits
	t.MissesAfterChange, t.RecachedAfterChange = sums.AfterChange.Misses, sums.AfterChange.Recached
	t.OtherMisses, t.RecachedOther = sums.Other.Misses, sums.Other.Recached
	err = s.query(ctx, turns, func(row *sql.Rows) error {
		return row.Scan(&t.Turns, &t.Raised, &t.Lowered, &t.Held, &t.WantedHigher, &t.WantedLower)
	})
	return t, err
}
