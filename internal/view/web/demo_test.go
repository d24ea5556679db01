package web

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"effort/internal/classify"
	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/store"
)

var now = time.Date(2026, 12, 18, 18, 0, 0, 0, time.UTC)

func newDashboard(t testing.TB) *Dashboard {
	paths := config.PathsIn(t.TempDir())
	cfg, err := config.Load(config.Input{Paths: paths, Flags: map[string][]string{"mode": {"enforce"}, "trial": {"0.5"}}})
	must(t, err)
	s := store.Open(paths.Store(), store.Options{Patience: time.Minute})
	t.Cleanup(func() { s.Close() })
	return &Dashboard{Config: cfg, Store: s, Token: "secret", Now: func() time.Time { return now }}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// invention is made-up work by a user at xhigh, with a trial running.
type invention struct{ turns, stepsPerTurn, days int }

const turnsPerConversation = 8

var inventedPrompts = map[level.Level][2]string{
	level.Low:    {"commit this and push", "a chore on the working tree"},
	level.Medium: {"add a test for the empty cart", "a bounded edit"},
	level.High:   {"the import job times out since Tuesday, find out why", "a failure of unknown cause"},
	level.XHigh:  {"design the migration to per-tenant keys", "open design work"},
}

func (v invention) fill(t testing.TB, s *store.Store) {
	random, start := rand.New(rand.NewPCG(1, 1)), now.AddDate(0, 0, -v.days)
	for turn := range v.turns {
		// The pace swells and ebbs over the week.
		day := float64(v.days) * float64(turn) / float64(v.turns)
		at := start.Add(time.Duration((day + 0.7*(math.Cos(day*2*math.Pi/7)-1)) * float64(24*time.Hour)))
		rec := inventTurn(random, turn)
		for n := range v.stepsPerTurn {
			rec.ID, rec.Time = fmt.Sprintf("%08d-%02d", turn, n), at.Add(time.Duration(n)*time.Second)
			s.SaveRecord(t.Context(), inventStep(random, rec, n))
		}
		if turn%100 == 0 {
			must(t, s.Flush(t.Context()))
		}
	}
	must(t, s.Flush(t.Context()))
}

func inventTurn(random *rand.Rand, turn int) record.Record {
	pick := level.Low + level.Level(random.IntN(7)/2)
	rec := record.Record{
		Conversation: fmt.Sprintf("demo-%d", turn/turnsPerConversation), Client: "claude", Dir: "/home/demo/shop", Model: "demo",
		Loop: step.Main, Kind: step.Prompt, Turn: 1 + turn%turnsPerConversation, Mode: policy.Enforce, Source: policy.SourceAuto,
		Prompt: inventedPrompts[pick][0], Reason: inventedPrompts[pick][1], Verdict: &classify.Verdict{Classifier: "demo"},
		Usual: level.XHigh, ClientLevel: level.XHigh, Wanted: pick, Sent: pick, Delivery: shift.InBand, Changed: true, Finished: true,
		Trial:    policy.Draw{Arm: policy.Routed, Unit: policy.PerTurn, Share: 0.5},
		Corrects: random.IntN(12) == 0, Interrupted: random.IntN(15) == 0,
	}
	switch draw := random.Float64(); {
	case draw < 0.5:
		rec.Trial.Arm, rec.Sent, rec.Delivery, rec.Changed = policy.Control, level.XHigh, shift.None, false
	case draw < 0.52:
		rec.Sent, rec.Delivery, rec.Changed, rec.Note, rec.ShiftPrice = level.XHigh, shift.Held, false, policy.NoteCache, 0.4
	}
	return rec
}

func inventStep(random *rand.Rand, rec record.Record, n int) record.Record {
	size := math.Exp(0.4*float64(rec.Wanted-level.Low) + 0.2*float64(rec.Sent-level.XHigh) + 0.8*random.NormFloat64())
	rec.Cost, rec.Timings, rec.Cache = new(0.12*size), record.Timings{Total: 9000 * size, Classify: 0.2}, shift.CacheHit
	if random.IntN(60) == 0 {
		rec.Cache, rec.Recached = shift.CacheMiss, 40_000
	}
	if n == 0 {
		return rec
	}
	rec.Kind, rec.Prompt, rec.Verdict, rec.Changed, rec.FailedTools = step.Continuation, "", nil, false, random.IntN(6)/5
	if rec.Delivery != shift.Held {
		rec.Delivery = shift.None
	}
	if n == 1 {
		reading := classify.Reading{Level: rec.Wanted, LevelConfidence: math.Sqrt(random.Float64()), Lease: 2, LeaseConfidence: random.Float64()}
		rec.Checkpoint = &record.Checkpoint{Reading: reading, Bar: 0.6, Missed: random.IntN(40) == 0}
	}
	return rec
}
