package store

import (
	"context"
	"database/sql"

	"effort/internal/router/record"
)

// Cursor is a place in the order in which records were committed. That differs from the order of their times,
// because any process may commit late.
type Cursor int64

// End returns the cursor behind everything committed so far.
func (s *Store) End(ctx context.Context) (end Cursor, err error) {
	err = s.flushAndQuery(ctx, bind(`SELECT coalesce(max(revision), 0) FROM records`), func(row *sql.Rows) error {
		return row.Scan(&end)
	})
	return end, err
}

// Next returns a page of the records that were added or replaced after the cursor, and the cursor behind them.
func (s *Store) Next(ctx context.Context, after Cursor) ([]record.Record, Cursor, error) {
	const following = `SELECT revision, body FROM records WHERE revision > $1 ORDER BY revision LIMIT $2`
	var page []record.Record
	end := after
	err := s.flushAndQuery(ctx, bind(following, after, pageSize), func(row *sql.Rows) error {
		var body sql.RawBytes
		if err := row.Scan(&end, &body); err != nil {
			return err
		}
		page = append(page, record.Record{})
		return decode(body, &page[len(page)-1])
	})
	if err != nil {
		return nil, after, err
	}
	return page, end, nil
}
