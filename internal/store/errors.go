package store

import (
	"errors"
	"fmt"
	"io/fs"
)

// The troubles that an Error can stand for. Test for them with errors.Is.
var (
	ErrLocked     = errors.New("is locked by another process")
	ErrFull       = errors.New("has no room to grow")
	ErrCorrupt    = errors.New("is damaged")
	ErrUnwritable = errors.New("cannot be opened for writing")
	ErrNewer      = errors.New("was made by a newer version of effort")
	// ErrAbsent fails the writes of a store opened with Options.Inspect before anything has created it.
	ErrAbsent = errors.New("does not exist yet")

	errClosed = errors.New("is closed")
	errOther  = errors.New("failed")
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
}

// Error is a failure of the store, worded for the user: it names the file and what to do.
type Error struct {
	Path    string
	Trouble error
	// Cause is what the driver or the system said. It is nil when Trouble says it all.
	Cause error
}

func (e *Error) Error() string {
	if e.Cause == nil {
		return fmt.Sprintf("the store %s %v: %s", e.Path, e.Trouble, nextSteps[e.Trouble])
	}
	return fmt.Sprintf("the store %s %v (%v): %s", e.Path, e.Trouble, e.Cause, nextSteps[e.Trouble])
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
	if errors.Is(err, trouble) {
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
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return ErrUnwritable
	}
	return sqliteTrouble(err)
}
