package store

import (
	"database/sql"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"effort/internal/router"
	"effort/internal/router/policy"
)

func TestEveryStoreReadsTheLastWriteOfAny(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		stores, random := []*Store{open(Options{}), open(Options{})}, rand.New(rand.NewPCG(1, 2))
		key := router.Key{Conversation: "c"}
		var wantNotice string
		var wantNote, writer int
		var wantAt time.Time
		for i := 1; i <= 120; i++ {
			if random.IntN(3) == 0 {
				writer = 1 - writer
			}
			switch s := stores[writer]; random.IntN(3) {
			case 0:
				wantNotice = strconv.Itoa(i)
				s.SaveState(t.Context(), key, router.State{Notice: wantNotice})
			case 1:
				wantNote = i
				s.SaveNote(t.Context(), "n", i, time.Time{})
			default:
				wantAt = epoch.Add(time.Duration(i))
				succeed(t, s.UpdateControls(t.Context(), "c", func(c *policy.Controls) { c.Correction.At = wantAt }))
			}
			succeed(t, stores[writer].Flush(t.Context()))

			reader, gotNote := stores[random.IntN(2)], 0
			state, controls, err := reader.Load(t.Context(), key)
			succeed(t, err)
			_, err = reader.Note(t.Context(), "n", epoch, &gotNote)
			succeed(t, err)
			same(t, []any{state.Notice, gotNote, controls.Correction.At}, []any{wantNotice, wantNote, wantAt})
		}
	})
}

func TestRowsAreCachedUntilAWriterBeginsEvenIfItNeverEnds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "effort.db")
	s := Open(path, Options{})
	defer s.Close()
	read := func() (value int) {
		_, err := s.Note(t.Context(), "n", epoch, &value)
		succeed(t, err)
		return value
	}
	// The first pruning is a write of its own.
	for found := false; !found; time.Sleep(time.Millisecond) {
		found, _ = s.Note(t.Context(), prunedNote, epoch, new(int))
	}
	s.SaveNote(t.Context(), "n", 1, time.Time{})
	succeed(t, s.Flush(t.Context()))

	db, err := sql.Open("sqlite", path)
	succeed(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `UPDATE notes SET body = '2' WHERE name = 'n'`)
	succeed(t, err)
	same(t, read(), 1)

	killed, err := openCache(path)
	succeed(t, err)
	defer func() { succeed(t, killed.close()) }()
	_, err = killed.begin()
	succeed(t, err)
	same(t, read(), 2)
}

func TestProcessesShareAStampAgainAfterItIsDeleted(t *testing.T) {
	path, key := filepath.Join(t.TempDir(), "effort.db"), router.Key{Conversation: "c"}
	open := openerAt(t, path)
	succeed(t, open(Options{}).Close())
	writer, reader := open(Options{Inspect: true}), open(Options{Inspect: true})
	save := func() {
		writer.SaveState(t.Context(), key, router.State{})
		succeed(t, writer.Flush(t.Context()))
	}
	wantMode := func(want policy.Mode) {
		for _, s := range []*Store{writer, reader} {
			_, controls, err := s.Load(t.Context(), key)
			succeed(t, err)
			same(t, controls.Mode, want)
		}
	}
	save()
	wantMode("")

	succeed(t, os.Remove(path+stampSuffix))
	save()
	wantMode("")
	later := open(Options{Inspect: true})
	succeed(t, later.UpdateControls(t.Context(), "c", func(c *policy.Controls) { c.Mode = policy.Off }))
	wantMode(policy.Off)
}

func TestAStampWithNoRoomIsAFullStore(t *testing.T) {
	s := &Store{path: "effort.db"}
	wantTrouble(t, s.explain(&fs.PathError{Op: "write", Path: s.path + stampSuffix, Err: syscall.ENOSPC}), ErrFull, s.path)
}
