package store

import (
	"context"
	"database/sql"
	"time"

	"effort/internal/router/level"
)

// Sums adds up requests.
type Sums struct {
	Requests, Turns int
	// Cost is the list price in dollars of all but the Unpriced requests.
	Cost     float64
	Unpriced int
	// AfterChange is for the requests at which the router moved the level.
	AfterChange, Other CacheSums
	// ShiftPrice is the estimated dollars that paid changes cost, or that held ones would have.
	ShiftPrice                 float64
	ClassifierCalls            int
	ClassifierCost, ClassifyMS float64
}

// CacheSums counts the requests that had a cache to find.
type CacheSums struct {
	Hits     int `json:"hits"`
	Misses   int `json:"misses"`
	Recached int `json:"recached"`
}

func (c CacheSums) plus(other CacheSums) CacheSums {
	return CacheSums{c.Hits + other.Hits, c.Misses + other.Misses, c.Recached + other.Recached}
}

// Add adds other to s.
func (s *Sums) Add(other Sums) {
	s.Requests += other.Requests
	s.Turns += other.Turns
	s.Cost += other.Cost
	s.Unpriced += other.Unpriced
	s.AfterChange, s.Other = s.AfterChange.plus(other.AfterChange), s.Other.plus(other.Other)
	s.ShiftPrice += other.ShiftPrice
	s.ClassifierCalls += other.ClassifierCalls
	s.ClassifierCost += other.ClassifierCost
	s.ClassifyMS += other.ClassifyMS
}

// targets is in the order of hourSums.
func (s *Sums) targets() []any {
	return []any{
		&s.Requests, &s.Turns, &s.Cost, &s.Unpriced, &s.AfterChange.Hits, &s.AfterChange.Misses, &s.AfterChange.Recached,
		&s.Other.Hits, &s.Other.Misses, &s.Other.Recached, &s.ShiftPrice, &s.ClassifierCalls, &s.ClassifierCost, &s.ClassifyMS,
	}
}

// Hour sums the requests of one hour that had the same levels, and were held for the same reason or not at all.
type Hour struct {
	Start        time.Time
	Sent, Wanted level.Level
	// Held is the note of a change that was not delivered, or "held" when it had none.
	Held string
	Sums
}

// hoursSince takes whole hours from $1 on from their sums, and the records from $2 until $3 one by one.
var hoursSince = func() string {
	columns := "hour, sent, wanted, held, " + each("%s", hourSums)
	return `SELECT ` + columns + ` FROM hours WHERE hour >= $1 AND requests > 0
		UNION ALL SELECT ` + columns + ` FROM hour_parts WHERE time >= $2 AND time < $3`
}()

func splitAtHour(since time.Time) []any {
	whole := nextWholeHour(since)
	return []any{whole, nanos(since), whole * int64(time.Hour)}
}

// nextWholeHour numbers the first hour that starts at a time or after it.
func nextWholeHour(t time.Time) int64 {
	return nanos(t.Add(time.Hour-1).Truncate(time.Hour)) / int64(time.Hour)
}

// Hours returns the sums of the requests since a time, in no order. Those of pruned records are among them.
func (s *Store) Hours(ctx context.Context, since time.Time) (hours []Hour, err error) {
	var h Hour
	var number int64
	targets := append([]any{&number, &h.Sent, &h.Wanted, &h.Held}, h.targets()...)
	err = s.flushAndQuery(ctx, bind(hoursSince, splitAtHour(since)...), func(row *sql.Rows) error {
		err := row.Scan(targets...)
		h.Start = time.Unix(0, number*int64(time.Hour))
		hours = append(hours, h)
		return err
	})
	return hours, err
}
