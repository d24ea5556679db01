package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	sqlite3 "modernc.org/sqlite/lib"
)

// The troubles that an Error can stand for. Test for them with errors.Is.
var (
	ErrLocked     = errors.New("is locked by another process")
	ErrFull       = errors.New("has no room to grow")
	ErrCorrupt    = errors.New("is damaged")
	ErrUnwritable = errors.New("cannot be opened for writing")
	ErrNewer      = errors.New("was made by a newer version of effort")
	// ErrUnreachable is a server that is down, restarting or out of reach.
	ErrUnreachable = errors.New("cannot be reached")
	// ErrDenied is a server that answers, and does not take the login or grant it enough.
	ErrDenied = errors.New("refuses access")
	// ErrAbsent fails the writes of a store opened with Options.Inspect before anything has created it.
	ErrAbsent = errors.New("does not exist yet")

	errClosed = errors.New("is closed")
	errOther  = errors.New("failed")

	errUnusableURL = errors.New("has a URL that cannot be used")

	// errRefused marks a statement that a server will never take.
	errRefused = errors.New("statement refused")
)

var nextSteps = map[error]string{
	ErrLocked:     "close whatever else has the file open, such as a database browser",
	ErrFull:       "free some disk space or raise the quota, and keep the file, which holds edits that your conversations need",
	ErrCorrupt:    "quit your agents, then restore the file from a backup or rebuild it with `sqlite3 FILE .recover`; keep the original, which holds edits that your conversations need",
	ErrUnwritable: "check the permissions of the file and its folder, and leave any agent's sandbox",
	ErrNewer:      "upgrade effort",
	ErrAbsent:     "send your agent a prompt, after `effort setup` or through `effort run claude`",
	errClosed:     "run the command again",
	errOther:      "try again, and if it keeps failing check the disk",

	ErrUnreachable: "check that PostgreSQL is running, and the host, port and sslmode in the store setting",
	errUnusableURL: "check the options and certificate files in the store setting",
	ErrDenied:      "check the login and the database in the store setting; the role needs CREATE on that database",
}

// serverSteps replaces the next steps that speak of a file.
var serverSteps = map[error]string{
	ErrLocked:  "look in pg_stat_activity for a long transaction",
	ErrCorrupt: "restore the database from a backup",
	ErrFull:    "free some disk space on the server",
	errOther:   "try again, and if it keeps failing read PostgreSQL's log",
}

// Error is a failure of the store, worded for the user: it names the file and what to do.
type Error struct {
	Path    string
	Trouble error
	// Cause is what the driver or the system said. It is nil when Trouble says it all.
	Cause error
}

func (e *Error) Error() string {
	next := nextSteps[e.Trouble]
	if IsServer(e.Path) {
		next = cmp.Or(serverSteps[e.Trouble], next)
	}
	if e.Cause == nil {
		return fmt.Sprintf("the store %s %v: %s", e.Path, e.Trouble, next)
	}
	return fmt.Sprintf("the store %s %v (%v): %s", e.Path, e.Trouble, e.Cause, next)
}

// Is matches the trouble.
func (e *Error) Is(target error) bool { return target == e.Trouble }

func (e *Error) Unwrap() error { return e.Cause }

// explain words a failure for the user.
func (s *Store) explain(err error) *Error {
	if explained, ok := errors.AsType[*Error](err); ok {
		return explained
	}
	if code := sqliteCode(err); code == sqlite3.SQLITE_IOERR || code == sqlite3.SQLITE_CANTOPEN {
		// SQLite says the same of a failing disk, a full one and a quota.
		if cause := tryToGrow(s.path); outOfRoom(cause) {
			err = cause
		}
	}
	trouble := troubleOf(err)
	if _, fromServer := errors.AsType[*troubled](err); errors.Is(err, trouble) && !fromServer {
		err = nil
	}
	return &Error{Path: s.path, Trouble: trouble, Cause: err}
}

func troubleOf(err error) error {
	for trouble := range nextSteps {
		if errors.Is(err, trouble) {
			return trouble
		}
	}
	if outOfRoom(err) {
		return ErrFull
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return ErrUnwritable
	}
	return sqliteTrouble(err)
}
