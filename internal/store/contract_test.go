package store

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"effort/internal/classify"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/testkit/pgtest"
)

// opener opens one more store on the same database, as another process would.
type opener func(Options) *Store

// backends gives each kind of database a way to make an empty one. Every contract test runs on all of them.
var backends = map[string]func(testing.TB) opener{
	"sqlite":   func(t testing.TB) opener { return openerAt(t, filepath.Join(t.TempDir(), "effort.db")) },
	"postgres": func(t testing.TB) opener { return openerAt(t, pgtest.Database(t)) },
}

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func openerAt(t testing.TB, path string) opener {
	return func(options Options) *Store {
		if options.Patience == 0 {
			options.Patience = time.Minute
		}
		s := Open(path, options)
		t.Cleanup(func() { s.Close() })
		return s
	}
}

// contract runs a test on an empty database of each backend.
func contract(t *testing.T, test func(*testing.T, opener)) {
	t.Parallel()
	for name, backend := range backends {
		t.Run(name, func(t *testing.T) { test(t, backend(t)) })
	}
}

var epoch = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)

// request returns the first request of a turn, made n seconds after the epoch.
func request(conversation string, n int) record.Record {
	return record.Record{
		ID: fmt.Sprintf("%08d-%s", n, conversation), Time: epoch.Add(time.Duration(n) * time.Second),
		Conversation: conversation, Client: "codex", Loop: step.Main, Kind: step.Prompt, Turn: n, Model: "model",
		Mode: policy.Enforce, Source: policy.SourceAuto, Delivery: shift.None,
		Usual: level.Medium, ClientLevel: level.Medium, Wanted: level.Medium, Sent: level.Medium,
	}
}

func stateAt(turn int) router.State {
	return router.State{Policy: policy.State{Usual: map[string]level.Level{"model": level.High}, Turn: policy.Turn{Number: turn}}}
}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

// eventually waits for background work. The limit only ends a test that has already failed.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func stateOf(t testing.TB, s *Store, key router.Key) router.State {
	t.Helper()
	state, _, err := s.Load(t.Context(), key)
	succeed(t, err)
	return state
}

func recordsOf(t testing.TB, s *Store, filter Filter) (records []record.Record) {
	t.Helper()
	for rec, err := range s.Records(t.Context(), filter) {
		succeed(t, err)
		records = append(records, rec)
	}
	return records
}

func turnsOf(records []record.Record) (turns []int) {
	for _, rec := range records {
		turns = append(turns, rec.Turn)
	}
	return turns
}

func TestStateIsSeenAtOnceHereAndAfterAFlushElsewhere(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		here, elsewhere := open(Options{}), open(Options{})
		key := router.Key{Conversation: "c"}
		same(t, stateOf(t, here, key), router.State{})
		for turn := range 300 {
			here.SaveState(t.Context(), key, stateAt(turn))
			same(t, stateOf(t, here, key), stateAt(turn))
		}
		succeed(t, here.Flush(t.Context()))
		same(t, stateOf(t, elsewhere, key), stateAt(299))
		same(t, stateOf(t, elsewhere, router.Key{Conversation: "c", Agent: "other"}), router.State{})

		elsewhere.SaveState(t.Context(), key, stateAt(1000))
		eventually(t, "a commit with no flush", func() bool { return stateOf(t, here, key).Policy.Turn.Number == 1000 })
	})
}

func TestCloseCommitsWhatIsQueued(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s := open(Options{})
		s.SaveRecord(t.Context(), request("c", 1))
		succeed(t, s.Close())
		same(t, recordsOf(t, open(Options{}), Filter{}), []record.Record{request("c", 1)})

		s.SaveRecord(t.Context(), request("c", 2))
		if s.Flush(t.Context()) == nil {
			t.Error("a closed store claimed to flush")
		}
	})
}

func TestARecordIsReplacedWholeByItsID(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s, rec := open(Options{}), request("c", 1)
		s.SaveRecord(t.Context(), rec)
		succeed(t, s.Flush(t.Context()))
		rec.Finished, rec.Cost, rec.Prompt = true, new(0.25), "'; DROP TABLE records; -- \x00 é"
		rec.Verdict = &classify.Verdict{Classifier: "embedded", Effort: classify.Probabilities{Low: 1}}
		s.SaveRecord(t.Context(), rec)
		same(t, recordsOf(t, s, Filter{}), []record.Record{rec})
	})
}

func TestRecordsComeOldestFirstThroughEveryFilter(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s := open(Options{Now: func() time.Time { return epoch.Add(time.Hour) }})
		const total = 2*pageSize + 2
		for n := total; n > 0; n-- {
			rec := request([]string{"even", "odd"}[n%2], n)
			// Pairs share a time, across the end of a page too.
			rec.Time = epoch.Add(time.Duration(n/2) * time.Second)
			s.SaveRecord(t.Context(), rec)
		}
		all := turnsOf(recordsOf(t, s, Filter{}))
		same(t, len(all), total)
		for i, turn := range all {
			same(t, turn, i+1)
		}
		same(t, turnsOf(recordsOf(t, s, Filter{Last: pageSize + 2})), all[pageSize:])
		same(t, turnsOf(recordsOf(t, s, Filter{Last: 2 * total})), all)
		same(t, turnsOf(recordsOf(t, s, Filter{Conversation: "odd", Last: 2})), []int{total - 3, total - 1})
		same(t, turnsOf(recordsOf(t, s, Filter{Since: epoch.Add(pageSize * time.Second), Last: 9})), all[total-3:])
	})
}

func TestNotesLastUntilTheyExpire(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s := open(Options{Now: func() time.Time { return epoch }})
		s.SaveNote(t.Context(), "a_/hour", 1, epoch.Add(time.Hour))
		s.SaveNote(t.Context(), "a_/forever", 2, time.Time{})
		s.SaveNote(t.Context(), "ab/other", 3, time.Time{})
		read := func(name string, now time.Time) (value int) {
			found, err := s.Note(t.Context(), name, now, &value)
			succeed(t, err)
			same(t, found, value != 0)
			return value
		}
		for range 2 { // Queued, then committed.
			same(t, read("a_/hour", epoch), 1)
			same(t, read("a_/hour", epoch.Add(time.Hour)), 0)
			same(t, read("a_/forever", epoch.AddDate(100, 0, 0)), 2)
			same(t, read("missing", epoch), 0)
			succeed(t, s.Flush(t.Context()))
		}
		notes, err := s.Notes(t.Context(), "a_/", epoch.Add(time.Hour))
		succeed(t, err)
		same(t, fmt.Sprintf("%s", notes), "map[a_/forever:2]")
	})
}

// tick stands for any update that depends on what it read.
func tick(controls *policy.Controls) {
	if controls.Correction.At.IsZero() {
		controls.Correction.At = epoch
	}
	controls.Correction.At = controls.Correction.At.Add(time.Second)
}

func TestNoUpdateOfControlsIsLost(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		stores := []*Store{open(Options{}), open(Options{})}
		var group sync.WaitGroup
		for i := range 40 {
			group.Go(func() {
				if err := stores[i%2].UpdateControls(t.Context(), "c", tick); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		_, controls, err := stores[0].Load(t.Context(), router.Key{Conversation: "c", Agent: "shares them"})
		succeed(t, err)
		same(t, controls.Correction.At, epoch.Add(40*time.Second))
	})
}

func TestARefusedWriteIsCountedAndBlocksNoOther(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s := open(Options{})
		s.enqueue(write{key: "bad", statements: []statement{bind(`INSERT INTO controls (conversation, body) VALUES ('c', NULL)`)}})
		s.SaveRecord(t.Context(), request("c", 1))
		unwritable := request("c", 2)
		unwritable.ShiftPrice = math.NaN()
		s.SaveRecord(t.Context(), unwritable)
		succeed(t, s.Flush(t.Context()))
		other := open(Options{})
		same(t, len(recordsOf(t, other, Filter{})), 1)
		dropped, err := other.Dropped(t.Context())
		succeed(t, err)
		same(t, dropped, 2)
	})
}
