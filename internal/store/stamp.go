package store

import "os"

// The first release caches rows for as long as a file with this suffix, beside the database, stays the same.
const stampSuffix = ".stamp"

// removeStamp makes any process of that release read the database again. Call it with the write lock held, before
// each commit, since such a process makes a new stamp whenever it writes.
func removeStamp(path string) {
	// It is emptied first, because the process keeps the file open.
	if os.Truncate(path, 0) == nil {
		_ = os.Remove(path) // An empty one does no harm.
	}
}
