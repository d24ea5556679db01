package store

import (
	"context"

	"effort/internal/router/record"
)

// Record returns the record with an ID, whichever process saved it.
func (s *Store) Record(ctx context.Context, id string) (rec record.Record, found bool, err error) {
	_ = s.Flush(ctx) // What is committed is still worth reading.
	records, err := bodies[record.Record](ctx, s, bind(`SELECT body FROM records WHERE id = $1`, id))
	if err != nil || len(records) == 0 {
		return rec, false, err
	}
	return records[0], true, nil
}
