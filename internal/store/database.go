package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"
)

// database is an open, migrated database.
type database struct {
	reads, writes *sql.DB
	// prepared maps the text of each query seen so far to its *sql.Stmt.
	prepared sync.Map
}

func (db *database) close() error { return errors.Join(db.reads.Close(), db.writes.Close()) }

func (db *database) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := db.prepared.Load(query); ok {
		return stmt.(*sql.Stmt), nil
	}
	stmt, err := db.reads.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	if first, raced := db.prepared.LoadOrStore(query, stmt); raced {
		return first.(*sql.Stmt), stmt.Close()
	}
	return stmt, nil
}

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

func (db *database) query(ctx context.Context, st statement, scan func(*sql.Rows) error) error {
	stmt, err := db.prepare(ctx, st.query)
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(ctx, st.args...)
	if err != nil {
		return err
	}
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
	db, err := s.database()
	if err != nil {
		return err
	}
	err = s.whileLocked(ctx, func() error {
		select {
		case s.writing <- struct{}{}:
			defer func() { <-s.writing }()
			return db.transact(ctx, change)
		case <-time.After(writeLockWait):
			return ErrLocked
		}
	})
	if err != nil && ctx.Err() != nil {
		// The caller gave up, which says nothing of the store's health.
		return s.explain(err)
	}
	return s.report(err)
}

func (db *database) transact(ctx context.Context, change func(*sql.Tx) error) error {
	tx, err := db.writes.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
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
