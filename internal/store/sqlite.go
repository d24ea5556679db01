package store

import (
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

// openSQLite returns a migrated database. Reads and writes have separate connections, so that a write which
// waits for a lock never holds up a read.
func openSQLite(ctx context.Context, path string, create bool) (*database, error) {
	if _, err := os.Stat(path); !create && errors.Is(err, fs.ErrNotExist) {
		return nil, ErrAbsent
	}
	if err := makePrivate(path); err != nil {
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
	const writeOptions = "%s?_pragma=busy_timeout(%d)&_pragma=journal_mode(wal)&_pragma=synchronous(normal)&_txlock=immediate"
	writes, err := sql.Open("sqlite", fmt.Sprintf(writeOptions, uri, writeLockWait.Milliseconds()))
	if err != nil {
		return nil, errors.Join(err, reads.Close())
	}
	db := &database{reads: reads, writes: writes}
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
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		return file.Close()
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
		return false
	}
}
