package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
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
	ErrFull:       "free some disk space, or lower keep_days",
	ErrCorrupt:    "quit your agents, then move the file and its -wal and -shm files aside, and effort will start a new one",
	ErrUnwritable: "check the permissions of the file and its folder, leave any agent's sandbox, or set EFFORT_HOME to a folder that you can write",
	ErrNewer:      "upgrade effort, or set EFFORT_HOME to another folder",
	ErrAbsent:     "start an agent with `effort run claude` or `effort run codex`",
	errClosed:     "run the command again",
	errOther:      "try again, and if it keeps failing check the disk or move the file aside",

	ErrUnreachable: "check that PostgreSQL is running, and the host, port and sslmode in the store setting",
	errUnusableURL: "check the options and certificate files in the store setting",
	ErrDenied:      "check the login and the database in the store setting; the role needs CREATE on that database",
}

// serverSteps replaces the next steps that speak of a file.
var serverSteps = map[error]string{
	ErrLocked:  "look in pg_stat_activity for a long transaction",
	ErrCorrupt: "restore the database from a backup",
	ErrNewer:   "upgrade effort",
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
	if errors.Is(err, syscall.ENOSPC) {
		return ErrFull
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return ErrUnwritable
	}
	return sqliteTrouble(err)
}
