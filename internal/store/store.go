// Package store keeps records, conversation state and history edits in a database that several processes share.
//
// A file that adds a table has four ways in: enqueue for a write that may wait, commit for one that may not,
// query for reads, and pruners for rows that age. Statements number their arguments ($1) and keep to the SQL
// that SQLite and PostgreSQL share.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

const (
	defaultPatience   = time.Second
	defaultQueueLimit = 10_000
)

// Options adjust a store. The zero value is ready.
type Options struct {
	// KeepDays is how long records are kept. Zero keeps them for good.
	KeepDays int
	// Inspect is for commands that look at what others wrote. They prune nothing, and a store that does not
	// exist yet is not created: it reads as empty until it appears.
	Inspect bool
	// Patience is how long opening, a flush or a commit waits for another process's lock. Zero means a second.
	Patience time.Duration
	// QueueLimit bounds the writes that wait while the database is out of reach. Zero means 10,000.
	QueueLimit int
	// Now is the clock that ages records. Nil means the real one.
	Now func() time.Time
	// Log receives faults, never prompts. Nil discards them.
	Log *slog.Logger
}

// Store implements router.Store. It is safe for concurrent use.
type Store struct {
	path    string
	options Options
	queue   *queue

	// db is nil until the database has been opened.
	db atomic.Pointer[database]
	// fault is why the last opening or write failed, or nil if it did not.
	fault atomic.Pointer[Error]
	// writing has room for one token, which a write transaction holds.
	writing chan struct{}
	wake    chan struct{}
	flushes chan chan error

	stop       context.CancelFunc
	stopped    <-chan struct{}
	background sync.WaitGroup
	close      func() error
}

// Open opens the SQLite file at path, creating and migrating it as needed.
// It never fails: a store that cannot be opened says why in Err, fails its reads at once, queues its writes,
// and tries again in the background.
func Open(path string, options Options) *Store {
	options.Patience = cmp.Or(options.Patience, defaultPatience)
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	if options.Now == nil {
		options.Now = time.Now
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Store{
		path:    path,
		options: options,
		queue:   newQueue(cmp.Or(options.QueueLimit, defaultQueueLimit)),
		writing: make(chan struct{}, 1),
		wake:    make(chan struct{}, 1),
		flushes: make(chan chan error),
		stop:    stop,
		stopped: ctx.Done(),
	}
	s.close = sync.OnceValue(s.shutDown)
	_ = s.connect(ctx) // Err reports it.
	s.background.Go(func() { s.keepWriting(ctx) })
	if !options.Inspect {
		s.background.Go(func() { s.keepPruning(ctx) })
	}
	return s
}

// Path returns the database's file.
func (s *Store) Path() string { return s.path }

// Err returns an *Error if the store could not be opened or its last write failed, and nil once that has passed.
func (s *Store) Err() error {
	if fault := s.fault.Load(); fault != nil && !errors.Is(fault, ErrAbsent) {
		return fault
	}
	return nil
}

// Close commits what is queued, if it can within Options.Patience, and closes the database.
func (s *Store) Close() error { return s.close() }

func (s *Store) shutDown() error {
	s.stop()
	s.background.Wait()
	var err error
	if !s.queue.empty() {
		err = s.drain(context.Background())
	}
	s.fault.Store(s.explain(errClosed))
	if db := s.db.Swap(nil); db != nil {
		err = errors.Join(err, db.close())
	}
	return err
}

// connect opens the database unless it is open. Only one goroutine calls it at a time.
func (s *Store) connect(ctx context.Context) error {
	if s.db.Load() != nil {
		return nil
	}
	return s.report(s.whileLocked(ctx, func() error {
		db, err := openSQLite(ctx, s.path, !s.options.Inspect)
		s.db.Store(db)
		return err
	}))
}

// database returns the open database, or why there is none.
func (s *Store) database() (*database, error) {
	// The fault is read first, because it is cleared only after the database is in place.
	fault := s.fault.Load()
	if db := s.db.Load(); db != nil {
		return db, nil
	}
	return nil, cmp.Or(fault, s.explain(errClosed))
}

// report notes how an opening or a write ended, and returns the error as users should see it.
func (s *Store) report(err error) error {
	if err == nil {
		s.fault.Store(nil)
		return nil
	}
	fault := s.explain(err)
	last := s.fault.Swap(fault)
	if !errors.Is(err, ErrAbsent) && (last == nil || last.Error() != fault.Error()) {
		s.options.Log.Error("store fault", "error", fault)
	}
	return fault
}

// Check tries a write that changes nothing, and so finds out now what the next real one would meet.
// Its error is ErrAbsent for a store that does not exist yet.
func (s *Store) Check(ctx context.Context) error {
	return s.commit(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE counters SET value = value WHERE name = ''`)
		return err
	})
}
