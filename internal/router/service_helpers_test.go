package router_test

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"effort/internal/catalog"
	"effort/internal/classify/systemone"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/step"
	"effort/internal/testkit/standin/judge"
)

// served is a conversation whose classifier is the System One stand-in, on a model that takes a change at any step.
type served struct {
	t        testing.TB
	judge    *judge.Server
	router   *router.Router
	store    *recordingStore
	settings router.Settings
	base     step.Step
	clock    atomic.Int64
	notices  []string
	lease    int
}

type recordingStore struct {
	router.Memory
	saved router.Memory
}

func (s *recordingStore) SaveRecord(ctx context.Context, rec record.Record) {
	s.saved.SaveNote(ctx, rec.ID, rec, time.Time{})
}

func newServed(t testing.TB, usual level.Level) *served {
	s := &served{
		t: t, judge: judge.New(t, judge.Ollama), store: &recordingStore{},
		base: step.Step{Conversation: "c", Model: string(catalog.AnyStep), ClientLevel: usual},
		settings: router.Settings{
			Policy:  policy.Settings{Mode: policy.Enforce, Floor: low, Ceiling: xhigh, Steps: policy.Raise, Seats: policy.DefaultSeats()},
			Catalog: models{}, ReadingWait: time.Minute,
		},
	}
	s.clock.Store(time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC).UnixNano())
	s.connect(systemone.Options{Timeout: time.Minute, Single: true})
	s.restart()
	return s
}

func (s *served) connect(options systemone.Options) {
	address, _ := url.Parse(s.judge.URL)
	s.settings.Classifier = systemone.New(&systemone.Client{URL: address, Model: "m"}, options)
}

// restart stands for a new process on the same store.
func (s *served) restart() {
	s.router = &router.Router{Settings: func() router.Settings { return s.settings }, Store: s.store, Now: s.now}
}

func (s *served) now() time.Time { return time.Unix(0, s.clock.Load()) }

func (s *served) pass(d time.Duration) { s.clock.Add(int64(d)) }

// post sends a step and does not wait for late answers.
func (s *served) post(edits ...func(*step.Step)) record.Record {
	st := s.base
	for _, edit := range edits {
		edit(&st)
	}
	s.pass(time.Millisecond)
	decision := s.router.Decide(s.t.Context(), st)
	if s.lease = decision.Lease; decision.Notice != "" {
		s.notices = append(s.notices, decision.Notice)
	}
	return s.router.Finish(s.t.Context(), decision.Record, step.Outcome{Status: 200})
}

// send returns the step's record once every answer is in.
func (s *served) send(edits ...func(*step.Step)) record.Record { return s.settled(s.post(edits...)) }

func (s *served) settled(rec record.Record) (stored record.Record) {
	s.router.Wait(s.t.Context())
	if _, err := s.store.saved.Note(s.t.Context(), rec.ID, time.Time{}, &stored); err != nil {
		s.t.Fatal(err)
	}
	return stored
}

// ask has the stand-in give a reply, and sends a step.
func (s *served) ask(reply judge.Reply, edits ...func(*step.Step)) record.Record {
	s.judge.Say(reply)
	return s.send(edits...)
}

func (s *served) want(got record.Record, sent level.Level, note policy.Note) {
	s.t.Helper()
	if got.Sent != sent || got.Note != note {
		s.t.Errorf("sent %v with the note %q (%s); want %v, %q", got.Sent, got.Note, got.Reason, sent, note)
	}
}

// calls checks the number of requests since the last check, and returns the last of them.
func (s *served) calls(want int) (last judge.Request) {
	s.t.Helper()
	requests := s.judge.Take()
	if len(requests) != want {
		s.t.Fatalf("the service got %d requests, want %d: %v", len(requests), want, requests)
	}
	for _, last = range requests {
		if last.Refusal != "" {
			s.t.Errorf("the service refused a request: %s", last.Refusal)
		}
	}
	return last
}

// wantState takes pairs of a path and its text.
func (s *served) wantState(request judge.Request, pairs ...string) {
	s.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := request.State(pair[0]).String(); got != pair[1] {
			s.t.Errorf("the state's %s is %q, want %q", pair[0], got, pair[1])
		}
	}
}

// byFirstWord has the stand-in pick the level that a prompt starts with.
func byFirstWord(r judge.Request) judge.Reply {
	return judge.Level(strings.Fields(r.State("prompt").Str)[0])
}

var (
	down       = judge.Reply{Status: 503}
	unclearLow = judge.Level("low").With("context", "missing_evidence")
)

func typed(text string) func(*step.Step) {
	return func(st *step.Step) { st.Kind, st.Text = step.Prompt, text }
}

func notified(text string) func(*step.Step) {
	return func(st *step.Step) { st.Kind, st.Text = step.Notification, text }
}

func after(prompt, answer string) func(*step.Step) {
	return func(st *step.Step) { st.PreviousPrompt, st.PreviousAnswer = prompt, answer }
}

func called(tools ...step.Tool) func(*step.Step) {
	return func(st *step.Step) { st.Kind, st.Tools = step.Continuation, tools }
}

func saying(message string) func(*step.Step) {
	return func(st *step.Step) { st.Kind, st.Messages = step.Continuation, []string{message} }
}

func fileRead(path, text string) step.Tool {
	return step.Tool{Name: "read", Input: path, Result: step.OK, ReadOnly: true, Source: path, Output: text}
}

var (
	shellPassed = step.Tool{Name: "sh", Input: "make", Result: step.OK, Output: "shell output"}
	shellFailed = step.Tool{Name: "sh", Input: "make test", Result: step.Failed, Output: "FAIL"}
	listing     = step.Tool{Name: "ls", Result: step.OK, ReadOnly: true, Output: "a.go b.go"}
)
