package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/zeebo/xxh3"
)

const (
	// serverWait bounds a transaction, so that a server which has gone silent counts as one that is down.
	serverWait = 15 * time.Second
	// serverLockWait is short of that, so that a busy server does not.
	serverLockWait = 2 * time.Second
)

// schema is the engine for PostgreSQL. The users' stores share connections, and a connection remembers no user:
// each transaction names its schema, and a statement outside one finds no tables.
type schema struct {
	server *server
	// enter starts a transaction's work in the schema. Lock follows it in one that must exclude the others.
	enter, lock string
}

func openSchema(ctx context.Context, on *server, name string, create bool) (engine, error) {
	s := &schema{
		server: on,
		enter: fmt.Sprintf(`SET LOCAL search_path = %s; SET LOCAL lock_timeout = %d; SET LOCAL idle_in_transaction_session_timeout = %d;`,
			pgx.Identifier{name}.Sanitize(), serverLockWait.Milliseconds(), serverWait.Milliseconds()),
		// Rollups read what they replace, and a follower needs revisions to commit in their order.
		lock: fmt.Sprintf(`SELECT pg_advisory_xact_lock(%d)`, xxh3.HashString(name)>>1),
	}
	return s, s.migrate(ctx, name, create)
}

// close leaves the connections to the pool.
func (s *schema) close() error { return nil }

// rewrite is left to the server's own vacuum, since a full one would lock every replica out.
func (s *schema) rewrite(context.Context) error { return nil }

// work is the body of a transaction on a connection.
type work func(context.Context, *sql.Conn, *sql.Tx) error

func (s *schema) run(ctx context.Context, opening string, do work) error {
	return s.server.use(ctx, serverWait, transaction(opening, do))
}

func transaction(opening string, do work) func(context.Context, *sql.Conn) error {
	return func(ctx context.Context, conn *sql.Conn) error {
		tx, err := conn.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer tx.Rollback()
		if _, err := tx.ExecContext(ctx, opening); err != nil {
			return err
		}
		if err := do(ctx, conn, tx); err != nil {
			return err
		}
		return tx.Commit()
	}
}

func (s *schema) query(ctx context.Context, st statement, scan func(*sql.Rows) error) error {
	return s.run(ctx, s.enter, func(ctx context.Context, _ *sql.Conn, tx *sql.Tx) error {
		rows, err := tx.QueryContext(ctx, st.query, st.args...)
		if err != nil {
			return err
		}
		return scanAll(rows, scan)
	})
}

func (s *schema) transact(ctx context.Context, change func(*sql.Tx) error) error {
	return s.run(ctx, s.enter+s.lock, func(_ context.Context, _ *sql.Conn, tx *sql.Tx) error { return change(tx) })
}

// execute sends the whole batch in one round trip.
func (s *schema) execute(ctx context.Context, batch []*write, independent bool) error {
	var pipeline pgx.Batch
	for st := range statementsOf(batch) {
		args := make([]any, len(st.args))
		for i, arg := range st.args {
			var err error
			if args[i], err = plainValue(arg); err != nil {
				return fmt.Errorf("%w: %w", errRefused, err)
			}
		}
		pipeline.Queue(st.query, args...)
	}
	opening := s.enter
	if !independent {
		opening += s.lock
	}
	return s.run(ctx, opening, func(ctx context.Context, conn *sql.Conn, _ *sql.Tx) error {
		return conn.Raw(func(raw any) error { return raw.(connection).Conn.Conn().SendBatch(ctx, &pipeline).Close() })
	})
}
