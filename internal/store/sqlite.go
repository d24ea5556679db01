package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	// A context cannot end SQLite's wait for a lock, so each wait is short and writers repeat it.
	writeLockWait = 50 * time.Millisecond
	// With a write-ahead log, readers wait only for a process that is recovering or closing the file.
	readLockWait = 250 * time.Millisecond
	readers      = 8
)

// file is the engine for SQLite. Reads and writes have separate connections, so that a write which waits for a
// lock never holds up a read.
type file struct {
	reads, writes preparer
	stamp         string
}

// preparer keeps every statement prepared once it has been used.
type preparer struct {
	*sql.DB
	// prepared maps a query's text to its *sql.Stmt.
	prepared sync.Map
}

func (p *preparer) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := p.prepared.Load(query); ok {
		return stmt.(*sql.Stmt), nil
	}
	stmt, err := p.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	if first, raced := p.prepared.LoadOrStore(query, stmt); raced {
		return first.(*sql.Stmt), stmt.Close()
	}
	return stmt, nil
}

func (f *file) close() error { return errors.Join(f.reads.Close(), f.writes.Close()) }

func (f *file) query(ctx context.Context, st statement, scan func(*sql.Rows) error) error {
	stmt, err := f.reads.prepare(ctx, st.query)
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(ctx, st.args...)
	if err != nil {
		return err
	}
	return scanAll(rows, scan)
}

func (f *file) transact(ctx context.Context, change func(*sql.Tx) error) error {
	tx, err := f.writes.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := change(tx); err != nil {
		return err
	}
	removeStamp(f.stamp)
	return tx.Commit()
}

// execute prepares before it begins, so that both use the same connection and the lock is held less long.
func (f *file) execute(ctx context.Context, batch []*write, _ bool) (err error) {
	prepared := map[string]*sql.Stmt{}
	for st := range statementsOf(batch) {
		if prepared[st.query], err = f.writes.prepare(ctx, st.query); err != nil {
			return err
		}
	}
	return f.transact(ctx, func(tx *sql.Tx) error {
		for query, stmt := range prepared {
			prepared[query] = tx.StmtContext(ctx, stmt) //nolint:sqlclosecheck // The transaction closes it.
		}
		for st := range statementsOf(batch) {
			if _, err := prepared[st.query].ExecContext(ctx, st.args...); err != nil {
				return err
			}
		}
		return nil
	})
}

// rewrite builds the file anew and empties its log. Zeros over deleted rows are not enough: a row that has moved
// between pages leaves a copy behind.
func (f *file) rewrite(ctx context.Context) error {
	_, err := f.writes.ExecContext(ctx, `VACUUM`)
	// Where there was no room for that, the zeros still have to reach the file.
	var busy, pages, moved int
	logErr := f.writes.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &pages, &moved)
	if busy != 0 {
		logErr = ErrLocked
	}
	return cmp.Or(err, logErr)
}

// openSQLite returns a migrated database.
func openSQLite(ctx context.Context, path string, create bool) (engine, error) {
	if _, err := os.Stat(path); !create && errors.Is(err, fs.ErrNotExist) {
		return nil, ErrAbsent
	}
	if err := makePrivate(path); err != nil {
		return nil, err
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	uri, err := fileURI(path)
	if err != nil {
		return nil, err
	}
	const readOptions = "%s?_pragma=busy_timeout(%d)&_pragma=query_only(1)"
	reads, err := sql.Open("sqlite", fmt.Sprintf(readOptions, uri, readLockWait.Milliseconds()))
	if err != nil {
		return nil, err
	}
	reads.SetMaxOpenConns(readers)
	reads.SetMaxIdleConns(readers)
	// Immediate transactions take the lock first, so a read-modify-write cannot lose a race halfway.
	// Secure deletion writes zeros over what was deleted, which also makes Check's write a real one.
	const writeOptions = "%s?_pragma=busy_timeout(%d)&_pragma=journal_mode(wal)&_pragma=synchronous(normal)&_pragma=secure_delete(1)&_txlock=immediate"
	writes, err := sql.Open("sqlite", fmt.Sprintf(writeOptions, uri, writeLockWait.Milliseconds()))
	if err != nil {
		return nil, errors.Join(err, reads.Close())
	}
	db := &file{reads: preparer{DB: reads}, writes: preparer{DB: writes}, stamp: target + stampSuffix}
	if err := migrate(ctx, writes); err != nil {
		return nil, errors.Join(err, db.close())
	}
	return db, nil
}

// creating keeps one goroutine from closing a new file that another has begun to use: closing any descriptor
// drops all of a process's POSIX locks on that file.
var creating sync.Mutex

// makePrivate creates the file for its owner alone, or takes others' access away from one that exists.
// SQLite gives new -wal and -shm files the database's mode.
func makePrivate(path string) error {
	creating.Lock()
	defer creating.Unlock()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	created, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		return created.Close()
	}
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	for _, name := range []string{path, path + "-wal", path + "-shm"} {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 {
			_ = os.Chmod(name, info.Mode().Perm()&0o700) // Some file systems have no modes.
		}
	}
	return nil
}

// fileURI escapes a path, in which ? and # would otherwise start the options.
func fileURI(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	slashed := filepath.ToSlash(absolute)
	if !strings.HasPrefix(slashed, "/") {
		slashed = "/" + slashed
	}
	return (&url.URL{Scheme: "file", Path: slashed}).String(), nil
}

// sqliteCode returns the primary result code, which is zero for an error that is not SQLite's.
func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

func sqliteTrouble(err error) error {
	switch sqliteCode(err) {
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL:
		return ErrLocked
	case sqlite3.SQLITE_FULL:
		return ErrFull
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return ErrCorrupt
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM:
		return ErrUnwritable
	default:
		return errOther
	}
}

// refused reports whether the fault lies in the statement, so that running it again cannot help.
func refused(err error) bool {
	switch sqliteCode(err) {
	case sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_TOOBIG, sqlite3.SQLITE_MISMATCH:
		return true
	default:
		return errors.Is(err, errRefused)
	}
}
