package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/skills/skilllog"
	"effort/internal/store/row"
)

// dump returns the rows of the tables as sorted text.
func dump(t testing.TB, s *Store, tables ...string) (rows []string) {
	for _, table := range tables {
		err := s.query(context.Background(), bind(`SELECT * FROM `+table), func(r *sql.Rows) error {
			names, _ := r.Columns()
			values := make([]any, len(names))
			for i := range values {
				values[i] = new(any)
			}
			err, text := r.Scan(values...), table
			for i, value := range values {
				// A server spends a revision on a transaction that it rolls back.
				if names[i] != "revision" {
					text += fmt.Sprint(" ", *value.(*any))
				}
			}
			rows = append(rows, text)
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
	slices.Sort(rows)
	return rows
}

var allTables = []string{"records", "conversations", "states", "controls", "notes", "labels", "edits", "anchors", "hours", "turns", "attempts", "skill_calls"}

// failing lets one of an engine's transactions run part of the way, and then meet a full disk.
type failing struct {
	engine
	left   atomic.Int64
	random *rand.Rand
	// around runs the transaction that fails.
	around func(func() error) error
}

func (f *failing) transact(ctx context.Context, change func(*sql.Tx) error) error {
	if f.left.Add(-1) != 0 {
		return f.engine.transact(ctx, change)
	}
	return f.fail(ctx, change)
}

func (f *failing) execute(ctx context.Context, batch []*write, independent bool) error {
	if f.left.Add(-1) != 0 {
		return f.engine.execute(ctx, batch, independent)
	}
	statements := slices.Collect(statementsOf(batch))
	return f.fail(ctx, func(tx *sql.Tx) (err error) {
		for _, st := range statements[:1+f.random.IntN(len(statements))] {
			if err == nil {
				_, err = tx.Exec(st.query, st.args...)
			}
		}
		return err
	})
}

func (f *failing) rewrite(ctx context.Context) error {
	if f.left.Add(-1) == 0 {
		return ErrFull
	}
	return f.engine.rewrite(ctx)
}

func (f *failing) fail(ctx context.Context, part func(*sql.Tx) error) error {
	return f.around(func() error {
		return f.engine.transact(ctx, func(tx *sql.Tx) error { return errors.Join(part(tx), ErrFull) })
	})
}

// everyWrite makes each kind of write, and meets a failure as its real caller does.
func everyWrite(t *testing.T, s *Store) {
	ctx := t.Context()
	again := func(write func() error) {
		if err := write(); err != nil {
			same(t, errors.Is(err, ErrFull), true)
			succeed(t, write())
		}
	}
	held := func(err error) { same(t, err == nil || errors.Is(err, ErrPending) && errors.Is(err, ErrFull), true) }
	parent := ""
	for turn := 1; turn <= 2; turn++ {
		edit := row.Edit{ID: fmt.Sprint(turn), Parent: parent, Body: []byte("{}")}
		if s.CommitEdits(ctx, []row.Edit{edit}) != nil {
			s.QueueEdits([]row.Edit{edit})
		}
		_ = s.CommitAnchors(ctx, []string{edit.ID}, row.Anchor{Conversation: "c", Edit: edit.ID})
		anchor, _, err := s.Anchor(ctx, edit.ID)
		succeed(t, err)
		edits, err := s.Edits(ctx, anchor.Edit)
		succeed(t, err)
		same(t, len(edits), turn)
		parent = edit.ID

		held(s.UpdateControls(ctx, "c", tick))
		held(s.SaveLabel(ctx, NewLabel(request("c", 1), level.Level(turn), ByUser, epoch)))
		_, controls, err := s.Load(ctx, router.Key{Conversation: "c"})
		succeed(t, err)
		same(t, controls, policy.Controls{Correction: policy.Correction{At: epoch.Add(time.Duration(turn) * time.Second)}})
	}
	rec, old := request("c", 1), request("old", -200*86400)
	s.SaveRecord(ctx, old)
	s.SaveRecord(ctx, rec)
	s.SaveState(ctx, router.Key{Conversation: "c"}, stateAt(1))
	s.SaveSkillCall(skilllog.Call{ID: "call", Time: epoch})
	again(func() error { return s.Flush(ctx) })
	rec.Finished, rec.Cost = true, new(0.25)
	s.SaveRecord(ctx, rec)
	again(func() error { return s.Flush(ctx) })
	again(func() error { return s.SaveAttempt(ctx, Attempt{Run: "run", Time: epoch}) })
	again(func() error { return s.Check(ctx) })
	again(func() error { return s.Prune(ctx) })
	again(func() error { return s.Flush(ctx) })
}

func TestEachWriteFailsInTurnAndNothingIsLostOrHalfDone(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		random := rand.New(rand.NewPCG(14, 1))
		var want []string
		for n := 0; ; n++ {
			options := later(1, 90)
			options.User = fmt.Sprint("run", n)
			succeed(t, open(Options{User: options.User}).Close())
			// It must hold what fails, as a server's store does, and yet prune only when told to.
			s := open(options)
			s.options.Inspect = false
			f := &failing{engine: s.db.Load().engine, random: random, around: func(fail func() error) error {
				before := dump(t, s, allTables...)
				err := fail()
				if after := dump(t, s, allTables...); !slices.Equal(before, after) {
					t.Errorf("write %d left %q of %q", n, after, before)
				}
				return err
			}}
			f.left.Store(int64(n))
			s.db.Store(&database{f})
			everyWrite(t, s)
			if n == 0 {
				want = dump(t, s, allTables...)
			}
			same(t, dump(t, s, allTables...), want)
			succeed(t, s.Close())
			if f.left.Load() > 0 {
				same(t, n > 20, true)
				return
			}
		}
	})
}
