package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// An engine is an open, migrated database that holds one user's tables.
type engine interface {
	query(ctx context.Context, st statement, scan func(*sql.Rows) error) error
	// transact runs change while no other process's transaction on these tables does.
	transact(ctx context.Context, change func(*sql.Tx) error) error
	// execute commits the writes together. Unless they are independent, it too excludes other transactions.
	execute(ctx context.Context, batch []*write, independent bool) error
	// rewrite gives the room of deleted rows back, and leaves no trace of them.
	rewrite(ctx context.Context) error
	close() error
}

// database lets an engine stand behind an atomic pointer.
type database struct{ engine }

// statement is SQL with its arguments.
type statement struct {
	query string
	args  []any
}

func bind(query string, args ...any) statement { return statement{query, args} }

// query calls scan for each row of what is committed. The statement stays prepared, so its text must not vary
// with values. A store that does not exist yet has no rows.
func (s *Store) query(ctx context.Context, st statement, scan func(*sql.Rows) error) error {
	db, err := s.database()
	if errors.Is(err, ErrAbsent) {
		return nil
	}
	if err == nil {
		err = db.query(ctx, st, scan)
	}
	if err != nil {
		return s.explain(err)
	}
	return nil
}

func scanAll(rows *sql.Rows, scan func(*sql.Rows) error) error {
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// commit runs change in a transaction now, ahead of whatever is queued. Change may run more than once.
// When commit returns nil, every process sees the change, and killing this one cannot undo it.
func (s *Store) commit(ctx context.Context, change func(*sql.Tx) error) error {
	return s.change(ctx, s.inTurn(func(db engine) error { return db.transact(ctx, change) }))
}

// commitWrites is commit for writes. Independent ones read nothing, and give the same rows in any order, so
// on a server they need not wait for other writers.
func (s *Store) commitWrites(ctx context.Context, batch []*write, independent bool) error {
	attempt := func(db engine) error { return db.execute(ctx, batch, independent) }
	if !independent || !s.Shared() {
		attempt = s.inTurn(attempt)
	}
	return s.change(ctx, attempt)
}

func (s *Store) inTurn(attempt func(engine) error) func(engine) error {
	return func(db engine) error {
		select {
		case s.writing <- struct{}{}:
			defer func() { <-s.writing }()
			return attempt(db)
		case <-time.After(writeLockWait):
			return ErrLocked
		}
	}
}

func (s *Store) change(ctx context.Context, attempt func(engine) error) error {
	db, err := s.database()
	if err != nil {
		return err
	}
	err = s.whileLocked(ctx, func() error { return attempt(db) })
	if err != nil && ctx.Err() != nil {
		// The caller gave up, which says nothing of the store's health.
		return s.explain(err)
	}
	return s.report(err)
}

// whileLocked repeats an attempt for as long as it meets a lock and patience lasts. A lock that has already
// outlasted one caller's patience gets a single attempt, so that it does not slow every request.
func (s *Store) whileLocked(ctx context.Context, attempt func() error) error {
	deadline := time.Now().Add(s.options.Patience)
	for {
		err := attempt()
		if err == nil || !errors.Is(troubleOf(err), ErrLocked) {
			return err
		}
		if ctx.Err() != nil || time.Now().After(deadline) || errors.Is(s.Err(), ErrLocked) {
			return err
		}
		// SQLite refuses some locks without waiting.
		time.Sleep(time.Millisecond)
	}
}

// flushAndQuery is query for reads that cannot look this process's queued writes up by key.
func (s *Store) flushAndQuery(ctx context.Context, st statement, scan func(*sql.Rows) error) error {
	_ = s.Flush(ctx) // What is committed is still worth reading, and Err reports the failure.
	return s.query(ctx, st, scan)
}

// nanos returns a time as it is stored. One that does not fit, the zero time included, becomes the nearest that does.
func nanos(t time.Time) int64 { return int64(t.Sub(time.Unix(0, 0))) }
