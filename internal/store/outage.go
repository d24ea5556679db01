package store

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"
	"time"
)

const probeEvery = 100 * time.Millisecond

// An outage lasts from a failed connection until a probe is answered. Only the probe tries the server meanwhile.
type outage struct {
	err   error
	began time.Time
	over  chan struct{}
}

type outages struct {
	current atomic.Pointer[outage]
	closed  atomic.Bool
}

// lost starts an outage unless one is on, and returns its argument.
func (s *server) lost(err error) error {
	down := &outage{err: err, began: time.Now(), over: make(chan struct{})}
	if !s.current.CompareAndSwap(nil, down) {
		return err
	}
	go func() {
		defer close(down.over)
		defer s.current.Store(nil)
		// The idle connections are most likely dead too.
		s.db.SetMaxIdleConns(0)
		defer s.db.SetMaxIdleConns(connections)
		for !s.closed.Load() && !s.answers() {
			time.Sleep(probeEvery)
		}
	}()
	return err
}

func (s *server) answers() bool {
	ctx, cancel := context.WithTimeout(context.Background(), connectWait)
	defer cancel()
	var standby bool
	err := s.db.QueryRowContext(ctx, `SELECT pg_is_in_recovery()`).Scan(&standby)
	return err == nil && !standby || err != nil && errors.Is(serverTrouble(err), ErrDenied)
}

// Reachable is false during an outage of the server.
func (s *Store) Reachable() bool { return !s.Shared() || s.server.current.Load() == nil }

// throughOutage repeats an attempt when the server is back, if that is within wait of the outage's start,
// so a long outage slows nothing. A command that only inspects never waits.
func (s *Store) throughOutage(ctx context.Context, wait time.Duration, attempt func() error) error {
	deadline := time.Now().Add(wait)
	for {
		err := attempt()
		if !errors.Is(err, ErrUnreachable) || s.options.Inspect || !s.Opened() || time.Now().After(deadline) {
			return err
		}
		down := s.server.current.Load()
		if down == nil {
			time.Sleep(probeEvery)
			continue
		}
		if end := down.began.Add(wait); end.Before(deadline) {
			deadline = end
		}
		select {
		case <-down.over:
		case <-time.After(time.Until(deadline)):
			return err
		case <-ctx.Done():
			return err
		}
	}
}

// queryPatiently is query for what a request needs in order to find its edits: it waits for a server that is
// restarting. Scan may see its row again.
func (s *Store) queryPatiently(ctx context.Context, st statement, scan func(*sql.Rows) error) error {
	return s.throughOutage(ctx, s.options.Restart, func() error { return s.query(ctx, st, scan) })
}

// FlushPatiently is Flush for the end of a reply: it waits for a server that is restarting.
func (s *Store) FlushPatiently(ctx context.Context) error {
	return s.throughOutage(ctx, s.options.Restart, func() error { return s.Flush(ctx) })
}
