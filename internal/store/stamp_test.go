package store

import (
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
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

func TestAWriteEndsTheCachingOfAReleasedProcess(t *testing.T) {
	path := filepath.Join(t.TempDir(), "effort.db")
	s := openerAt(t, path)(Options{})
	// That process trusts its rows while it can read two equal numbers, and writes them anew at each commit.
	for range 2 {
		held, err := os.Create(filepath.Join(filepath.Dir(path), "new"))
		succeed(t, err)
		defer held.Close()
		_, err = held.WriteString("8 bytes!8 bytes!")
		succeed(t, err)
		succeed(t, os.Rename(held.Name(), path+stampSuffix))

		succeed(t, s.UpdateControls(t.Context(), "c", tick))
		_, err = held.ReadAt(make([]byte, 16), 0)
		same(t, errors.Is(err, io.EOF), true)
		_, err = os.Stat(path + stampSuffix)
		same(t, errors.Is(err, fs.ErrNotExist), true)
	}
}
