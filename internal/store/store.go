// Package store keeps records, conversation state and history edits in a database that several processes share.
//
// A file that adds a table has four ways in: enqueue for a write that may wait, commit for one that may not,
// query for reads, and pruners for rows that age. Statements number their arguments ($1) and keep to the SQL
// that SQLite and PostgreSQL share.
//
// A Store is one user's. Each user has a file or a schema of their own, so no statement names a user, and none
// can reach another's rows.
package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"effort/internal/router/policy"
	"effort/internal/store/row"
)

const (
	filePatience      = time.Second
	serverPatience    = 10 * time.Second
	defaultRestart    = 15 * time.Second
	defaultQueueLimit = 10_000
)

// Options adjust a store. The zero value is ready.
type Options struct {
	// User is whose store to open, by a name that passes CheckUser. Empty is the one for use without a gateway.
	User string
	// Pool shares connections to a server among the stores of its users. Nil gives the store its own.
	Pool *Pool
	// KeepDays is how long records are kept. Zero keeps them for good.
	KeepDays int
	// Inspect is for commands that look at what others wrote. They prune nothing, and a store that does not
	// exist yet is not created: it reads as empty until it appears.
	Inspect bool
	// Patience is how long opening, a flush or a commit waits for another process's lock.
	// Zero means a second for a file, and ten for a server.
	Patience time.Duration
	// Restart is how long into a server's outage a request waits for its edits. Later ones go on without them.
	// A reply waits twice as long to commit its own. Zero means 15 seconds.
	Restart time.Duration
	// QueueLimit bounds the writes that wait while the database is out of reach. Zero means 10,000.
	QueueLimit int
	// Now is the clock that ages records. Nil means the real one.
	Now func() time.Time
	// Log receives faults, never prompts. Nil discards them.
	Log *slog.Logger
}

// Store implements router.Store. It is safe for concurrent use.
type Store struct {
	// path is the file, or else the server's address without its login.
	path string
	// server is nil for a file.
	server  *server
	options Options
	queue   *queue
	// knownStates and knownControls answer while the database cannot be read.
	knownStates   *lru.Cache[row.Key, row.State]
	knownControls *lru.Cache[string, policy.Controls]
	// controlling keeps the updates of controls in their order.
	controlling sync.Mutex

	// db is nil until the database has been opened.
	db atomic.Pointer[database]
	// fault is why the last opening or write failed, or nil if it did not.
	fault atomic.Pointer[Error]
	// writing has room for one token, which a write transaction holds.
	writing chan struct{}
	wake    chan struct{}
	flushes chan chan error
	// woken says that the writer has been told of writes since it last took the queue.
	woken atomic.Bool

	stop       context.CancelFunc
	stopped    <-chan struct{}
	background sync.WaitGroup
	close      func() error
}

// Open opens a SQLite file by its path or a PostgreSQL database by its URL, and creates and migrates the tables.
// It never fails: a store that cannot be opened says why in Err, fails its reads at once, queues its writes,
// and tries again in the background.
func Open(location string, options Options) *Store {
	options.Restart = cmp.Or(options.Restart, defaultRestart)
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	if options.Now == nil {
		options.Now = time.Now
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Store{
		options: options,
		queue:   newQueue(cmp.Or(options.QueueLimit, defaultQueueLimit)),
		writing: make(chan struct{}, 1),
		wake:    make(chan struct{}, 1),
		flushes: make(chan chan error),
		stop:    stop,
		stopped: ctx.Done(),
	}
	// Only a size below one is an error.
	s.knownStates, _ = lru.New[row.Key, row.State](knownLoops)
	s.knownControls, _ = lru.New[string, policy.Controls](knownLoops)
	if IsServer(location) {
		s.path, s.server = Describe(location), cmp.Or(options.Pool, new(Pool)).join(location)
		s.options.Patience = cmp.Or(options.Patience, serverPatience)
	} else {
		s.path = fileOf(location, options.User)
		s.options.Patience = cmp.Or(options.Patience, filePatience)
	}
	s.close = sync.OnceValue(s.shutDown)
	_ = s.connect(ctx) // Err reports it.
	s.background.Go(func() { s.keepWriting(ctx) })
	if !options.Inspect {
		s.background.Go(func() { s.keepPruning(ctx) })
	}
	return s
}

// Path returns the database's file, or the server's address without its login.
func (s *Store) Path() string { return s.path }

// Shared reports whether the store is on a server, so that the next request may reach another machine at once.
func (s *Store) Shared() bool { return s.server != nil }

// Opened reports whether the database has been opened and migrated. A later fault does not change that.
func (s *Store) Opened() bool { return s.db.Load() != nil }

// Waiting counts the queued writes.
func (s *Store) Waiting() int { return s.queue.size() }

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
	if s.Shared() {
		err = errors.Join(err, s.server.leave())
	}
	return err
}

// connect opens the database unless it is open. Only one goroutine calls it at a time.
func (s *Store) connect(ctx context.Context) error {
	if s.db.Load() != nil {
		return nil
	}
	return s.report(s.whileLocked(ctx, func() error {
		db, err := s.open(ctx)
		if err == nil {
			s.db.Store(&database{db})
		}
		return err
	}))
}

func (s *Store) open(ctx context.Context) (engine, error) {
	if err := CheckUser(s.options.User); err != nil && s.options.User != "" {
		return nil, err
	}
	if s.Shared() {
		return openSchema(ctx, s.server, schemaOf(s.options.User), !s.options.Inspect)
	}
	return openSQLite(ctx, s.path, !s.options.Inspect)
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

// probeBytes is more than the writes of a few requests need.
const probeBytes = 128 << 10

// Check writes a row and deletes it in one transaction, and so finds out now what the next real one would meet.
// Its error is ErrAbsent for a store that does not exist yet, unless a server would refuse to create it.
func (s *Store) Check(ctx context.Context) error {
	if _, err := s.database(); errors.Is(err, ErrAbsent) && s.Shared() {
		if refusal := s.server.mayCreate(ctx); refusal != nil {
			return s.explain(refusal)
		}
	}
	return s.commit(ctx, func(tx *sql.Tx) error {
		// A server would compress anything but noise.
		noise := make([]byte, probeBytes/2)
		_, _ = rand.Read(noise) // never fails
		_, err := tx.ExecContext(ctx, `INSERT INTO notes (name, expires, body) VALUES ('store/probe', 0, $1)`, hex.EncodeToString(noise))
		if err == nil {
			_, err = tx.ExecContext(ctx, `DELETE FROM notes WHERE name = 'store/probe'`)
		}
		return err
	})
}
