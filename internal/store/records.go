package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"effort/internal/router/record"
)

type recordKey string

// recordColumns lists, in the order of recordValues, every column but the id, the revision and the era.
var recordColumns = strings.Fields(`time conversation client dir model loop kind turn starts_turn mode source
	usual client_level wanted sent delivery changed cache recached
	input cache_write cache_read output reasoning cost total_ms body
	note shift_price failed_tools checkpoint classifier_calls classifier_cost classify_ms
	raised lowered held wanted_higher wanted_lower moved_from`)

func recordValues(r record.Record, body string) []any {
	cost := sql.NullFloat64{}
	if r.Cost != nil {
		cost = sql.NullFloat64{Float64: *r.Cost, Valid: true}
	}
	calls, callCost := classifierUse(r)
	counts := r.Counts()
	return []any{
		r.ID, nanos(r.Time), r.Conversation, r.Client, r.Dir, r.Model, r.Loop, r.Kind, r.Turn, r.StartsTurn(), r.Mode, r.Source,
		r.Usual, r.ClientLevel, r.Wanted, r.Sent, r.Delivery, r.Changed, r.Cache, r.Recached,
		r.Usage.Input, r.Usage.CacheWrite, r.Usage.CacheRead, r.Usage.Output, r.Usage.Reasoning, cost, r.Timings.Total, body,
		r.Note, r.ShiftPrice, r.FailedTools, r.Checkpoint != nil, calls, callCost, r.Timings.Classify,
		counts.Raised, counts.Lowered, counts.Held, counts.WantedHigher, counts.WantedLower, r.MovedFrom(),
	}
}

// classifierUse counts the verdict and the checkpoint of a record, and their dollars. A call that failed counts
// too, since the request waited for it.
func classifierUse(r record.Record) (calls int, cost float64) {
	if r.Verdict != nil {
		calls, cost = 1, r.Call.Cost
	} else if failure := r.Judging.Failure; failure != nil && !failure.Local && r.Checkpoint == nil {
		calls = 1
	}
	if r.Checkpoint != nil {
		calls, cost = calls+1, cost+r.Checkpoint.Call.Cost
	}
	if r.Judging.Failure != nil {
		cost += r.Judging.Failure.Cost
	}
	return calls, cost + r.Judging.OtherCost
}

var upsertRecord = func() string {
	var places, updates strings.Builder
	for i, column := range recordColumns {
		fmt.Fprintf(&places, ", $%d", i+2)
		fmt.Fprintf(&updates, ", %[1]s = excluded.%[1]s", column)
	}
	// A record from the future shows that the clock has been set back. A late commit does not look like that.
	const era = `coalesce((SELECT era + CASE WHEN time > $%d THEN 1 ELSE 0 END FROM records ORDER BY ` + newestFirst + ` LIMIT 1), 0)`
	return fmt.Sprintf(`INSERT INTO records (id, %s, era) VALUES ($1%s, `+era+`) ON CONFLICT (id) DO UPDATE SET revision = excluded.revision%s`,
		strings.Join(recordColumns, ", "), &places, len(recordColumns)+2, &updates)
}()

const newestFirst = `era DESC, time DESC, id DESC`

// future is the earliest time that no record can have yet. It reads the clock as its statement runs, which may be
// long after that was queued.
type future func() time.Time

// Value implements driver.Valuer.
func (now future) Value() (driver.Value, error) {
	// Machines that share a server differ a little in their clocks.
	return nanos(now().Add(time.Second)), nil
}

// Not every request shows its client and directory, and a late commit must not turn the clock back.
const upsertConversation = `INSERT INTO conversations (id, client, dir, active, era)
	SELECT conversation, client, dir, time, era FROM records WHERE id = $1
	ON CONFLICT (id) DO UPDATE SET
		client = coalesce(nullif(excluded.client, ''), conversations.client),
		dir    = coalesce(nullif(excluded.dir, ''), conversations.dir),
		era    = CASE WHEN excluded.era > conversations.era THEN excluded.era ELSE conversations.era END,
		active = CASE WHEN (excluded.era, excluded.active) > (conversations.era, conversations.active)
			THEN excluded.active ELSE conversations.active END`

// SaveRecord implements router.Store.
func (s *Store) SaveRecord(_ context.Context, rec record.Record) {
	s.enqueue(write{key: recordKey(rec.ID), expendable: true, build: func() ([]statement, error) {
		rec = rec.WithPrompts()
		body, err := json.Marshal(&rec)
		return slices.Concat(
			withRollups(rec, bind(upsertRecord, append(recordValues(rec, string(body)), future(s.options.Now))...)),
			[]statement{bind(upsertConversation, rec.ID)},
			searchRows(rec),
		), err
	}})
}

// Filter selects records. The zero value selects them all.
type Filter struct {
	Conversation string
	// Since is the time of the earliest record wanted.
	Since time.Time
	// From is the ID of the first record wanted. It does not go with Last.
	From string
	// Last, when positive, keeps only that many of the newest. Totals ignores it.
	Last int
}

// where returns the filter's condition, which takes the arguments $1 and $2.
// The planner picks an index from the text, so each case has its own. The sum keeps it to those that have the order.
func (f Filter) where() statement {
	if f.Conversation == "" {
		return bind(`$1 = '' AND time + 0 >= $2`, "", nanos(f.Since))
	}
	return bind(`conversation = $1 AND time + 0 >= $2`, f.Conversation, nanos(f.Since))
}

// pageSize is how many records one query reads. No query stays open while the caller works, since a stalled
// reader, such as a pager, would keep the write-ahead log from ever being emptied.
const pageSize = 500

// Records yields the records that pass the filter, oldest first, in constant memory. An error ends them.
func (s *Store) Records(ctx context.Context, filter Filter) iter.Seq2[record.Record, error] {
	return func(yield func(record.Record, error) bool) {
		_ = s.Flush(ctx) // What is committed is still worth reading.
		after, err := s.startOf(ctx, filter)
		left := math.MaxInt
		if filter.Last > 0 {
			left = filter.Last
		}
		for err == nil && left > 0 {
			var page []record.Record
			if page, after, err = s.pageAfter(ctx, filter, after, min(left, pageSize)); err != nil {
				break
			}
			for _, rec := range page {
				if !yield(rec, nil) {
					return
				}
			}
			if left -= len(page); len(page) < pageSize {
				return
			}
		}
		if err != nil {
			yield(record.Record{}, err)
		}
	}
}

// position is a place in the order of records.
type position struct {
	era, time int64
	id        string
}

// startOf returns the position just before the first record that the filter keeps.
func (s *Store) startOf(ctx context.Context, filter Filter) (position, error) {
	start, where := position{time: nanos(filter.Since)}, filter.where()
	query := `SELECT era, time, id FROM records WHERE ` + where.query
	switch {
	case filter.From != "":
		query += ` AND (era, time, id) < (SELECT era, time, id FROM records WHERE id = $3) ORDER BY ` + newestFirst + ` LIMIT 1`
		where.args = append(where.args, filter.From)
	case filter.Last > 0:
		query += ` ORDER BY ` + newestFirst + ` LIMIT 1 OFFSET $3`
		where.args = append(where.args, filter.Last)
	default:
		return start, nil
	}
	err := s.query(ctx, bind(query, where.args...), func(row *sql.Rows) error { return row.Scan(&start.era, &start.time, &start.id) })
	return start, err
}

func (s *Store) pageAfter(ctx context.Context, filter Filter, after position, size int) (page []record.Record, end position, err error) {
	where := filter.where()
	query := `SELECT era, time, id, body FROM records WHERE ` + where.query + ` AND (era, time, id) > ($3, $4, $5) ORDER BY era, time, id LIMIT $6`
	err = s.query(ctx, bind(query, append(where.args, after.era, after.time, after.id, size)...), func(row *sql.Rows) error {
		var body sql.RawBytes
		if err := row.Scan(&end.era, &end.time, &end.id, &body); err != nil {
			return err
		}
		page = append(page, record.Record{})
		return decode(body, &page[len(page)-1])
	})
	return page, end, err
}

// bodies runs a query whose one column is JSON.
func bodies[T any](ctx context.Context, s *Store, st statement) (values []T, err error) {
	err = s.query(ctx, st, func(row *sql.Rows) error {
		var body sql.RawBytes
		if err := row.Scan(&body); err != nil {
			return err
		}
		values = append(values, *new(T))
		return decode(body, &values[len(values)-1])
	})
	return values, err
}
