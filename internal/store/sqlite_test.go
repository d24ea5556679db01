package store

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"effort/internal/router"
)

var impatient = Options{Patience: time.Millisecond}

func newPath(t *testing.T) string {
	t.Parallel()
	return filepath.Join(t.TempDir(), "data", "effort.db")
}

// outsider runs SQL as another program would, and keeps its connection until the test ends.
func outsider(t *testing.T, path, query string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", path+"?_pragma=busy_timeout(60000)")
	succeed(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	_, err = db.ExecContext(t.Context(), query)
	succeed(t, err)
	return db
}

func wantTrouble(t *testing.T, err, trouble error, path string) {
	t.Helper()
	if !errors.Is(err, trouble) || !strings.Contains(err.Error(), path) || !strings.HasSuffix(err.Error(), nextSteps[trouble]) {
		t.Fatalf("got %v, want an error that says that %s %v, and what to do", err, path, trouble)
	}
}

func TestOnlyTheOwnerCanReadTheFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	path := newPath(t)
	check := func() {
		s := openerAt(t, path)(Options{})
		s.SaveRecord(t.Context(), request("c", 1))
		succeed(t, s.Flush(t.Context()))
		for name, want := range map[string]fs.FileMode{filepath.Dir(path): 0o700, path: 0o600, path + "-wal": 0o600, path + "-shm": 0o600} {
			info, err := os.Stat(name)
			succeed(t, err)
			same(t, info.Mode().Perm(), want)
		}
		succeed(t, s.Close())
	}
	check()
	succeed(t, os.Chmod(path, 0o644))
	check()
}

func TestAPathIsNotReadAsOptions(t *testing.T) {
	name := "a b#c%41 é?mode=ro"
	if runtime.GOOS == "windows" {
		name, _, _ = strings.Cut(name, "?")
	}
	path := filepath.Join(filepath.Dir(newPath(t)), name)
	succeed(t, openerAt(t, path)(Options{}).Close())
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		t.Fatalf("nothing was written to the path: %v", err)
	}
}

func TestInspectingCreatesNothingAndSeesAStoreAppear(t *testing.T) {
	path := newPath(t)
	reader := openerAt(t, path)(Options{Inspect: true})
	succeed(t, reader.Err())
	same(t, recordsOf(t, reader, Filter{}), nil)
	wantTrouble(t, reader.Check(t.Context()), ErrAbsent, path)
	if _, err := os.Stat(filepath.Dir(path)); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("the folder was created: %v", err)
	}
	openerAt(t, path)(Options{}).SaveRecord(t.Context(), request("c", 1))
	eventually(t, "the record being read", func() bool { return len(recordsOf(t, reader, Filter{})) == 1 })
}

func TestAStoreThatWillNotOpenSaysWhyAndRecovers(t *testing.T) {
	for name, test := range map[string]struct {
		trouble error
		spoil   func(t *testing.T, path string) (mend func() error)
	}{
		"corrupt": {ErrCorrupt, func(t *testing.T, path string) func() error {
			succeed(t, os.WriteFile(path, []byte(strings.Repeat("not a database\n", 500)), 0o600))
			return func() error { return os.Remove(path) }
		}},
		"a file in place of the folder": {ErrUnwritable, func(t *testing.T, path string) func() error {
			succeed(t, os.RemoveAll(filepath.Dir(path)))
			succeed(t, os.WriteFile(filepath.Dir(path), nil, 0o600))
			return func() error { return os.Remove(filepath.Dir(path)) }
		}},
		"locked against readers too": {ErrLocked, func(t *testing.T, path string) func() error {
			return outsider(t, path, `PRAGMA locking_mode = exclusive; BEGIN EXCLUSIVE`).Close
		}},
		"newer": {ErrNewer, func(t *testing.T, path string) func() error {
			db := outsider(t, path, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, 1)`)
			return func() error {
				_, err := db.Exec(`DELETE FROM goose_db_version WHERE version_id = 99999`)
				return err
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			succeed(t, openerAt(t, path)(Options{}).Close())
			mend := test.spoil(t, path)

			s, key := openerAt(t, path)(impatient), router.Key{Conversation: "c"}
			wantTrouble(t, s.Err(), test.trouble, path)
			s.SaveState(t.Context(), key, stateAt(1))
			_, _, err := s.Load(t.Context(), key)
			wantTrouble(t, err, test.trouble, path)
			wantTrouble(t, s.Flush(t.Context()), test.trouble, path)
			wantTrouble(t, s.UpdateControls(t.Context(), "c", tick), test.trouble, path)

			succeed(t, mend())
			eventually(t, "recovery", func() bool { return s.Err() == nil && s.queue.empty() })
			same(t, stateOf(t, s, key), stateAt(1))
		})
	}
}

func TestUnderALockReadsGoOnAndOldRecordsMakeRoom(t *testing.T) {
	path := newPath(t)
	succeed(t, openerAt(t, path)(Options{}).Close())
	lock := outsider(t, path, `BEGIN IMMEDIATE`)
	s, key := openerAt(t, path)(Options{Inspect: true, Patience: time.Millisecond, QueueLimit: 3}), router.Key{Conversation: "c"}
	succeed(t, s.Err())

	s.SaveState(t.Context(), key, stateAt(1))
	for n := range 5 {
		s.SaveRecord(t.Context(), request("c", n))
	}
	wantTrouble(t, s.Flush(t.Context()), ErrLocked, path)
	wantTrouble(t, s.Err(), ErrLocked, path)
	same(t, stateOf(t, s, key), stateAt(1))

	succeed(t, lock.Close())
	eventually(t, "a retry", s.queue.empty)
	other := openerAt(t, path)(Options{})
	same(t, stateOf(t, other, key), stateAt(1))
	same(t, turnsOf(recordsOf(t, other, Filter{})), []int{3, 4})
	dropped, err := other.Dropped(t.Context())
	succeed(t, err)
	same(t, dropped, 3)
}

func TestCloseGivesUpOnALock(t *testing.T) {
	path := newPath(t)
	s := openerAt(t, path)(impatient)
	outsider(t, path, `BEGIN IMMEDIATE`)
	s.SaveRecord(t.Context(), request("c", 1))
	wantTrouble(t, s.Close(), ErrLocked, path)
}

func TestAFullStoreKeepsItsWritesQueued(t *testing.T) {
	path := newPath(t)
	succeed(t, openerAt(t, path)(Options{}).Close())
	s := openerAt(t, path)(Options{Inspect: true})
	limitPages := func(pages string) {
		succeed(t, s.commit(t.Context(), func(tx *sql.Tx) error {
			_, err := tx.Exec(`PRAGMA max_page_count = ` + pages)
			return err
		}))
	}
	limitPages("1")
	rec := request("c", 1)
	rec.Reason = strings.Repeat("long ", 10_000)
	s.SaveRecord(t.Context(), rec)
	wantTrouble(t, s.Flush(t.Context()), ErrFull, path)

	limitPages("1000000")
	same(t, len(recordsOf(t, s, Filter{})), 1)
	succeed(t, s.Err())
}
