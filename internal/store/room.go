package store

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

func outOfRoom(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

// tryToGrow returns the system's own reason why the database's files could not get longer, if it has one.
// It writes to a scratch file beside them, at the length of the longest.
func tryToGrow(path string) error {
	var longest int64
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err == nil {
			longest = max(longest, info.Size())
		}
	}
	scratch, err := os.CreateTemp(filepath.Dir(path), ".effort-room")
	if err == nil {
		defer os.Remove(scratch.Name())
		defer scratch.Close()
		_, err = scratch.WriteAt(make([]byte, probeBytes), longest)
	}
	// The scratch file's name would only mislead.
	return errors.Unwrap(err)
}
