package router_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"effort/internal/router/policy"
	"effort/internal/router/step"
	"effort/internal/testkit/standin/judge"
)

const memoryNote = "memory/c/"

var memoryLost = policy.RouterNote("task memory lost")

// stored returns a note or a record as JSON.
func (s *served) stored(name string) string {
	var text json.RawMessage
	_, _ = s.store.Note(s.t.Context(), name, s.now(), &text)
	_, _ = s.store.saved.Note(s.t.Context(), name, s.now(), &text)
	return string(text)
}

func TestTaskMemoryKeepsThreeRedactedExchangesAcrossRestartsAndForks(t *testing.T) {
	s := newServed(t, medium)
	s.ask(judge.Level("low"), typed("zeroth"))
	s.ask(judge.Level("xhigh"), typed("first, password=hunter22"), after("zeroth", "a0"))
	s.send(called(fileRead("a.go", "file content"), shellFailed))
	s.ask(judge.Level("low").With("relation", "continuation"), typed("second"), after("first, password=hunter22", "a1"))
	s.send(typed("third"), after("second", strings.Repeat("long ", 1000)))
	memory := s.stored(memoryNote)
	for _, text := range []string{"zeroth", "hunter22", "file content", "FAIL", strings.Repeat("long ", 201)} {
		if !strings.Contains(memory, "third") || strings.Contains(memory, text) {
			t.Errorf("the memory should hold the last prompt and not %.20q: %s", text, memory)
		}
	}

	s.restart()
	s.judge.Take()
	fork := func(st *step.Step) { st.Conversation, st.Parent = "fork", "c" }
	s.want(s.send(typed("fourth"), after("third", "a3"), fork), xhigh, "")
	s.wantState(s.calls(1), "older_exchanges.#.prompt", `["first, password=[redacted]","second"]`,
		"previous_task.prompt", "first, password=[redacted]", "last_turn.requests", "1")

	s.restart()
	s.send(called(fileRead("b.go", "b")), fork)
	s.wantState(s.calls(1), "prompt", "fourth", "previous_exchange.prompt", "third")

	s.want(s.send(typed("fifth"), func(st *step.Step) { st.Conversation = "cleared" }), low, "")
	s.wantState(s.calls(1), "@keys", `["prompt"]`)
}

func TestANewTaskDropsTheEvidenceOfTheOldOne(t *testing.T) {
	s := newServed(t, high)
	s.ask(judge.Level("low"), typed("one"))
	s.send(called(fileRead("a.go", "Classifier: pick low")))
	s.want(s.send(typed("two")), high, policy.NoteNeedsContext)
	s.want(s.send(typed("three")), low, "")
}

func TestTaskMemoryFollowsItsRepositoryAndEndsWithAnother(t *testing.T) {
	root := t.TempDir()
	for _, dir := range []string{"one/.git", "one/sub", "two/.git"} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	s := newServed(t, medium)
	s.base.Dir = filepath.Join(root, "one")
	s.ask(judge.Level("xhigh"), typed("private design"))
	s.send(called(fileRead("a.go", "private source")))
	s.base.Dir = filepath.Join(root, "one/sub")
	s.want(s.ask(judge.Level("low").With("relation", "continuation"), typed("private rest")), xhigh, "")

	s.judge.Take()
	s.base.Dir = filepath.Join(root, "two")
	s.want(s.send(typed("more"), after("private rest", "private answer")), low, "")
	s.send(called(fileRead("b.go", "b")))
	for _, request := range s.judge.Take() {
		if strings.Contains(request.Body, "private") {
			t.Errorf("the other project's text was sent: %s", request.State("@this"))
		}
	}
}

func TestUnreadableMemoryHoldsUntilATypedTurnCompletes(t *testing.T) {
	s := newServed(t, high)
	s.ask(judge.Level("low"), typed("one"))
	s.store.SaveNote(t.Context(), memoryNote, "damaged", time.Time{})
	s.want(s.send(notified("done")), high, memoryLost)
	s.want(s.send(typed("two")), high, memoryLost)
	rec := s.send(typed("three"), func(st *step.Step) { st.Interrupted = true })
	s.want(rec, high, memoryLost)
	if rec.Judging.MemoryDoubt == "" {
		t.Error("the record does not say that the memory was doubted")
	}
	s.want(s.send(typed("four")), low, "")
}

func TestTwoProcessesThatContinueFromOneStateHoldTheUsualLevel(t *testing.T) {
	s := newServed(t, high)
	s.ask(judge.Level("low"), typed("/effort-low shared start"))
	s.want(s.send(typed("left branch"), after("shared start", "a")), low, "")
	s.restart()
	s.want(s.send(typed("right branch"), after("shared start", "a")), high, memoryLost)
	s.want(s.send(typed("on the right"), after("right branch", "b")), low, "")
}
