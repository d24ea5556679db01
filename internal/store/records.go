package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"strings"
	"time"

	"effort/internal/router/record"
)

type recordKey string

// recordColumns lists, in the order of recordValues, every column but the id and the revision.
var recordColumns = strings.Fields(`time conversation client dir model loop kind turn starts_turn mode source
	usual client_level wanted sent delivery changed cache recached
	input cache_write cache_read output reasoning cost total_ms body
	note shift_price failed_tools checkpoint classifier_calls classifier_cost classify_ms
	raised lowered held wanted_higher wanted_lower`)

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
		counts.Raised, counts.Lowered, counts.Held, counts.WantedHigher, counts.WantedLower,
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
	return calls, cost
}

var upsertRecord = func() string {
	var places, updates strings.Builder
	for i, column := range recordColumns {
		fmt.Fprintf(&places, ", $%d", i+2)
		fmt.Fprintf(&updates, ", %[1]s = excluded.%[1]s", column)
	}
	return fmt.Sprintf(`INSERT INTO records (id, %s) VALUES ($1%s) ON CONFLICT (id) DO UPDATE SET revision = excluded.revision%s`,
		strings.Join(recordColumns, ", "), &places, &updates)
}()

// Not every request shows its client and directory, and a late commit must not turn the clock back.
const upsertConversation = `INSERT INTO conversations (id, client, dir, active) VALUES ($1, $2, $3, $4)
	ON CONFLICT (id) DO UPDATE SET
		client = coalesce(nullif(excluded.client, ''), conversations.client),
		dir    = coalesce(nullif(excluded.dir, ''), conversations.dir),
		active = CASE WHEN excluded.active > conversations.active THEN excluded.active ELSE conversations.active END`

// SaveRecord implements router.Store.
func (s *Store) SaveRecord(_ context.Context, rec record.Record) {
	s.enqueue(write{key: recordKey(rec.ID), expendable: true, build: func() ([]statement, error) {
		body, err := json.Marshal(&rec)
		return append(
			withRollups(rec, bind(upsertRecord, recordValues(rec, string(body))...)),
			bind(upsertConversation, rec.Conversation, rec.Client, rec.Dir, nanos(rec.Time)),
		), err
	}})
}

// Filter selects records. The zero value selects them all.
type Filter struct {
	Conversation string
	// Since is the time of the earliest record wanted.
	Since time.Time
	// Last, when positive, keeps only that many of the newest. Totals ignores it.
	Last int
}

// where returns the filter's condition, which takes the arguments $1 and $2.
// The planner picks an index from the text, so each case has its own.
func (f Filter) where() statement {
	if f.Conversation == "" {
		return bind(`$1 = '' AND time >= $2`, "", nanos(f.Since))
	}
	return bind(`conversation = $1 AND time >= $2`, f.Conversation, nanos(f.Since))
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
			if page, err = s.pageAfter(ctx, filter, after, min(left, pageSize)); err != nil {
				break
			}
			for _, rec := range page {
				if !yield(rec, nil) {
					return
				}
				after = position{rec.Time, rec.ID}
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
	time time.Time
	id   string
}

// startOf returns the position just before the first record that the filter keeps.
func (s *Store) startOf(ctx context.Context, filter Filter) (position, error) {
	start := position{time: filter.Since}
	if filter.Last <= 0 {
		return start, nil
	}
	where := filter.where()
	query := `SELECT time, id FROM records WHERE ` + where.query + ` ORDER BY time DESC, id DESC LIMIT 1 OFFSET $3`
	err := s.query(ctx, bind(query, append(where.args, filter.Last)...), func(row *sql.Rows) error {
		var at int64
		err := row.Scan(&at, &start.id)
		start.time = time.Unix(0, at)
		return err
	})
	return start, err
}

func (s *Store) pageAfter(ctx context.Context, filter Filter, after position, size int) ([]record.Record, error) {
	filter.Since = after.time
	where := filter.where()
	query := `SELECT body FROM records WHERE ` + where.query + ` AND (time > $2 OR id > $3) ORDER BY time, id LIMIT $4`
	return bodies[record.Record](ctx, s, bind(query, append(where.args, after.id, size)...))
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
