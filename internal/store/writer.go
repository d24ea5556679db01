package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"time"
)

const (
	// batchDelay lets writes gather, so that a burst of requests shares a transaction.
	batchDelay = 100 * time.Millisecond
	retryDelay = time.Second
	// batchSize bounds how long one transaction keeps other processes waiting.
	batchSize = 250

	droppedCounter = "dropped writes"
	addToCounter   = `INSERT INTO counters (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = counters.value + excluded.value`
)

// enqueue returns at once. The write is committed shortly, or as soon as the database is back.
func (s *Store) enqueue(w write) {
	// To wake the writer for every write would cost a request more than its own work.
	if s.queue.put(&w); s.woken.Swap(true) {
		return
	}
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// queued returns the value of the write that waits under key. Ask it before the database, not after:
// a write leaves the queue only once it is committed.
func (s *Store) queued(key any) (any, bool) { return s.queue.get(key) }

// encode returns a value as JSON for a queued write. One that has no JSON form counts as dropped.
func (s *Store) encode(value any) (string, bool) {
	body, err := json.Marshal(value)
	if err != nil {
		s.drop(err)
	}
	return string(body), err == nil
}

func (s *Store) drop(why error) {
	s.queue.addDropped(1)
	s.options.Log.Error("store dropped a write", "error", why)
}

// Flush returns once every write queued before the call is committed. After an error they stay queued.
func (s *Store) Flush(ctx context.Context) error {
	if s.queue.empty() {
		return nil
	}
	if _, err := s.database(); err != nil {
		return err
	}
	result := make(chan error, 1)
	select {
	case s.flushes <- result:
	case <-s.stopped:
		return s.explain(errClosed)
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// keepWriting is the one goroutine that empties the queue, and that reopens a database which would not open.
func (s *Store) keepWriting(ctx context.Context) {
	var due <-chan time.Time
	if s.db.Load() == nil {
		due = time.After(retryDelay)
	}
	for {
		var waiters []chan error
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
			if due == nil {
				due = time.After(batchDelay)
			}
			continue
		case <-due:
		case waiter := <-s.flushes:
			waiters = s.joinFlushes(waiter)
		}
		s.woken.Store(false)
		// Closing waits for the batch in hand: to cancel it would only mean writing it again.
		err := s.drain(context.WithoutCancel(ctx))
		for _, waiter := range waiters {
			waiter <- err
		}
		if due = nil; err != nil {
			due = time.After(retryDelay)
		}
	}
}

// joinFlushes gathers every flush that is waiting, so that they share one commit or one failure.
func (s *Store) joinFlushes(waiters ...chan error) []chan error {
	for {
		select {
		case waiter := <-s.flushes:
			waiters = append(waiters, waiter)
		default:
			return waiters
		}
	}
}

// drain commits what is queued now.
func (s *Store) drain(ctx context.Context) error {
	if err := s.connect(ctx); err != nil {
		return err
	}
	var plain []*write
	for _, w := range s.queue.waiting() {
		if w.commit == nil {
			plain = append(plain, w)
		} else if err := w.commit(ctx); err != nil && !errors.Is(err, ErrCorrupt) {
			return err
		}
	}
	for batch := range slices.Chunk(plain, batchSize) {
		s.build(batch)
		if err := s.commitBatch(ctx, batch); err != nil {
			return err
		}
	}
	dropped := s.queue.addDropped(0)
	if dropped == 0 {
		return nil
	}
	err := s.commit(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, addToCounter, droppedCounter, dropped)
		return err
	})
	if err == nil {
		s.queue.addDropped(-dropped)
	}
	return err
}

// build drops a write whose value has no JSON form, and leaves it with no statements.
func (s *Store) build(batch []*write) {
	for _, w := range batch {
		if w.build == nil {
			continue
		}
		var err error
		if w.statements, err = w.build(); err != nil {
			w.statements = nil
			s.drop(err)
		}
		w.build = nil
	}
}

// commitBatch drops a write that the database refuses, which would otherwise block the queue for good.
func (s *Store) commitBatch(ctx context.Context, batch []*write) error {
	err := s.commitWrites(ctx, batch, false)
	switch {
	case refused(err) && len(batch) > 1:
		for single := range slices.Chunk(batch, 1) {
			if err := s.commitBatch(ctx, single); err != nil {
				return err
			}
		}
	case refused(err):
		s.drop(err)
	case err != nil:
		return err
	default:
		if err := s.notePlaces(batch); err != nil {
			s.options.Log.Warn("edited places not listed", "error", err)
		}
	}
	s.queue.done(batch...)
	return nil
}

func statementsOf(batch []*write) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		for _, w := range batch {
			for _, st := range w.statements {
				if !yield(st) {
					return
				}
			}
		}
	}
}

// Dropped counts the writes that any process gave up, because its queue was full or the database refused them.
func (s *Store) Dropped(ctx context.Context) (int, error) {
	counted, err := s.counter(ctx, droppedCounter)
	return counted + s.queue.addDropped(0), err
}

func (s *Store) counter(ctx context.Context, name string) (value int, err error) {
	err = s.query(ctx, bind(`SELECT value FROM counters WHERE name = $1`, name), func(row *sql.Rows) error { return row.Scan(&value) })
	return value, err
}
