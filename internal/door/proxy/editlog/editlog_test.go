package editlog_test

import (
	"path/filepath"
	"testing"
	"time"

	"effort/internal/door/proxy/editlog"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/store"
	"effort/internal/wire"
)

// history reads each letter as a prompt. The reply to it is marked by all the letters so far.
func history(prompts string) wire.History {
	h := wire.History{Next: wire.Sum([]byte(prompts))}
	for i := 1; i < len(prompts); i++ {
		h.Replies = append(h.Replies, wire.Sum([]byte(prompts[:i])))
	}
	h.Marks = func(reply int) []wire.Hash { return h.Replies[reply : reply+1] }
	return h
}

// answer takes a request through a new process's log, and returns its step and how many edits it found.
func answer(t *testing.T, s *store.Store, prompts string, edits ...wire.Edit) (step.Step, int) {
	t.Helper()
	st, h := step.Step{ID: prompts, Loop: step.Main}, history(prompts)
	cursor, err := editlog.New(s, "").Find(t.Context(), editlog.Link{}, h, st)
	found := len(cursor.Edits())
	cursor.Name(t.Context(), &st)
	if err == nil && len(edits) > 0 {
		err = cursor.Add(t.Context(), edits)
	}
	if err == nil {
		err = cursor.Tie(t.Context(), []wire.Hash{h.Next})
	}
	if err != nil {
		t.Fatal(err)
	}
	return st, found
}

func TestABranchIsAForkWithOnlyTheEditsBeforeIt(t *testing.T) {
	s := store.Open(filepath.Join(t.TempDir(), "db"), store.Options{})
	defer s.Close()
	first, _ := answer(t, s, "a", wire.Edit{Level: level.Low})
	second, _ := answer(t, s, "ab", wire.Edit{Level: level.High})
	retry, _ := answer(t, s, "ab", wire.Edit{Level: level.High})
	fork, forkEdits := answer(t, s, "ax")
	third, thirdEdits := answer(t, s, "abc")

	for _, st := range []step.Step{second, retry, third} {
		if st.Conversation != first.Conversation {
			t.Errorf("%s left its conversation", st.ID)
		}
	}
	if fork.Conversation == first.Conversation || fork.Parent != first.Conversation || forkEdits != 1 || thirdEdits != 2 {
		t.Errorf("the fork is %+v with %d edits, and the trunk has %d", fork, forkEdits, thirdEdits)
	}
}

func TestEditsAreNotPruned(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	old := store.Open(path, store.Options{Now: func() time.Time { return time.Now().AddDate(-1, 0, 0) }})
	answer(t, old, "a", wire.Edit{Level: level.Low})
	plain, _ := answer(t, old, "x")
	old.Close()

	s := store.Open(path, store.Options{KeepDays: 1})
	defer s.Close()
	if err := s.Prune(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, found := answer(t, s, "ab"); found != 1 {
		t.Errorf("found %d edits, want 1", found)
	}
	if st, _ := answer(t, s, "xy"); st.Conversation == plain.Conversation {
		t.Error("an anchor with no edit was kept")
	}
}
