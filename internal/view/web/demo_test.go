package web

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"effort/internal/catalog"
	"effort/internal/classify"
	"effort/internal/config"
	"effort/internal/measure/advice"
	"effort/internal/measure/audit"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/solve/bench/result"
	"effort/internal/solve/ladder"
	"effort/internal/store"
)

var now = time.Date(2026, 12, 18, 18, 0, 0, 0, time.UTC)

func newDashboard(t testing.TB) *Dashboard { return dashboardIn(t, t.TempDir()) }

func dashboardIn(t testing.TB, dir string) *Dashboard {
	paths := config.PathsIn(dir)
	cfg, err := config.Load(config.Input{Paths: paths})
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

// invention is made-up work by a user at xhigh. With trial, half of it stays at that level.
type invention struct {
	turns, stepsPerTurn, days int
	trial                     bool
}

const turnsPerConversation = 8

var (
	inventedPrompts = map[level.Level][2]string{
		level.Low:    {"commit the change to the %s and push", "a chore on the working tree"},
		level.Medium: {"add a test for the %s with an empty list, next to the ones that are there", "a bounded edit"},
		level.High:   {"the %s times out since Tuesday, but only in production and only under load. Find out why", "a failure of unknown cause"},
		level.XHigh:  {"design how the %s moves to per-tenant keys with no downtime. Compare two ways, and say what could go wrong with each before you write any code", "open design work"},
	}
	inventedTopics   = []string{"import job", "checkout", "search index", "invoice export", "login form", "webhook queue", "price cache"}
	inventedProjects = []string{"/home/demo/shop", "/home/demo/billing", "/home/demo/shop", "/home/demo/docs-site", "/home/demo/billing", "/home/demo/shop", "/home/demo/infra"}
)

// fill goes on from the turns that the store has.
func (v invention) fill(t testing.TB, s *store.Store) {
	stored, err := s.Totals(t.Context(), store.Filter{})
	must(t, err)
	for turn := stored.Turns; turn < v.turns; turn++ {
		random := rand.New(rand.NewPCG(1, uint64(turn)))
		// The pace swells and ebbs over the week.
		day := float64(v.days) * float64(turn) / float64(v.turns)
		at := now.AddDate(0, 0, -v.days).Add(time.Duration((day + 0.45*(math.Cos(day*2*math.Pi/7)-1)) * float64(24*time.Hour)))
		rec := v.inventTurn(random, turn)
		for n := range v.stepsPerTurn {
			rec.ID, rec.Time = fmt.Sprintf("%08d-%02d", turn, n), at.Add(time.Duration(n)*time.Second)
			s.SaveRecord(t.Context(), inventStep(random, rec, n))
		}
		if turn%200 == 0 {
			must(t, s.Flush(t.Context()))
		}
	}
	must(t, s.Flush(t.Context()))
}

func (v invention) inventTurn(random *rand.Rand, turn int) record.Record {
	pick, conversation := level.Low+level.Level(random.IntN(7)/2), turn/turnsPerConversation
	rec := record.Record{
		Conversation: fmt.Sprintf("demo-%d", conversation), Client: "claude", Dir: inventedProjects[conversation%len(inventedProjects)], Model: "claude-opus-5-6",
		Loop: step.Main, Kind: step.Prompt, Turn: 1 + turn%turnsPerConversation, Mode: policy.Enforce, Goal: policy.Save, Source: policy.SourceAuto,
		Prompt: fmt.Sprintf(inventedPrompts[pick][0], inventedTopics[random.IntN(len(inventedTopics))]), Reason: inventedPrompts[pick][1],
		Usual: level.XHigh, ClientLevel: level.XHigh, Wanted: pick, Sent: pick, Delivery: shift.InBand, Changed: pick != level.XHigh, Finished: true,
		Verdict: &classify.Verdict{Classifier: "demo"}, Corrects: random.IntN(12) == 0, Interrupted: random.IntN(15) == 0,
	}
	if conversation%3 == 2 {
		rec.Client, rec.Model = "codex", "gpt-6.1-sol"
	}
	if v.trial {
		rec.Trial = policy.Draw{Arm: policy.Routed, Unit: policy.PerTurn, Share: 0.5}
	}
	switch draw := random.Float64(); {
	case draw < 0.5 && v.trial:
		rec.Trial.Arm, rec.Sent, rec.Delivery, rec.Changed = policy.Control, level.XHigh, shift.None, false
	case draw > 0.97 && pick != level.XHigh:
		rec.Sent, rec.Delivery, rec.Changed, rec.Note, rec.ShiftPrice = level.XHigh, shift.Held, false, policy.NoteCache, 0.4
		rec.Reason += "; a change would lose the cache"
	}
	return rec
}

func inventStep(random *rand.Rand, rec record.Record, n int) record.Record {
	if n > 0 {
		rec.Kind, rec.Prompt, rec.Verdict, rec.Changed, rec.FailedTools = step.Continuation, "", nil, false, random.IntN(6)/5
		if rec.Delivery != shift.Held {
			rec.Delivery = shift.None
		}
	}
	switch {
	case n == 1:
		reading := classify.Reading{Level: rec.Wanted, LevelConfidence: math.Sqrt(random.Float64()), Lease: 2, LeaseConfidence: random.Float64()}
		rec.Checkpoint = &record.Checkpoint{Reading: reading, Bar: 0.6, Missed: random.IntN(40) == 0}
	case n == 2 && rec.Wanted >= level.High && rec.Client == "claude":
		rec.Loop, rec.Kind, rec.Agent, rec.AgentType, rec.ParentTurn = step.Subagent, step.Prompt, "agent-"+rec.ID, "Explore", rec.Turn
		rec.Model, rec.Wanted, rec.Reason, rec.Note, rec.Delivery = "claude-sonnet-5-6", level.Low, "a search of the files", "", shift.None
		if rec.Trial.Arm != policy.Control {
			rec.Sent = level.Low
		}
	}
	size := math.Exp(0.4*float64(rec.Wanted-level.Low) + 0.2*float64(rec.Sent-level.XHigh) + 0.8*random.NormFloat64())
	rec.Usage = step.Usage{Input: 20, CacheWrite: int(3000 * size), CacheRead: int(60_000 * size), Output: int(1500 * size)}
	rec.Timings, rec.Cache = record.Timings{Total: 9000 * size, Classify: 0.2}, shift.CacheHit
	if random.IntN(60) == 0 {
		rec.Cache, rec.Recached = shift.CacheMiss, rec.Usage.CacheRead
		rec.Usage.CacheWrite, rec.Usage.CacheRead = rec.Usage.CacheWrite+rec.Recached, 0
	}
	rec.Cost = new(catalog.Builtin().Lookup(rec.Model, now).Cost(rec.Usage))
	return rec
}

func inventAudit(*config.Config) (audit.Audit, error) {
	saving := func(low, high float64) advice.Saving {
		return advice.Saving{Percent: advice.Range{Low: low, High: high}, MonthlyUSD: advice.Range{Low: 9 * low, High: 9 * high}}
	}
	return audit.Audit{
		Advice: advice.Advice{MonthlyUSD: 900, Days: 30, PricedOn: []string{"claude-opus-5-6"}, Together: new(saving(17, 27)), Actions: []advice.Action{
			{
				Title: "Keep the cache for an hour", Saving: saving(13, 18), Command: "effort setup --only cache_lifetime",
				Why: "Your pauses often outlast the five-minute cache.", Risk: "None. The model sees the same text.",
			},
			{Title: "Compact the context at 300k tokens", Saving: saving(6, 12), Command: "effort setup --only context_window", Risk: "Some."},
		}},
		Totals:         audit.Spend{Requests: 6400, Cost: 900},
		Models:         []audit.Spend{{Name: "claude-opus-5-6", Cost: 700}, {Name: "gpt-6.1-sol", Cost: 200}},
		Projects:       []audit.Spend{{Name: "/home/demo/shop", Cost: 600}, {Name: "/home/demo/billing", Cost: 300}},
		Levels:         []audit.Spend{{Name: "xhigh", Cost: 900}},
		Recommendation: &audit.Recommendation{},
	}, nil
}

func inventLimitsAndBench(t testing.TB, d *Dashboard) {
	d.Store.SaveNote(t.Context(), router.QuotaPrefix+"claude", []step.RateLimit{
		{Window: "five_hour", UsedPercent: 84, ResetsAt: now.Add(90 * time.Minute)}, {Window: "seven_day", UsedPercent: 41, ResetsAt: now.AddDate(0, 0, 3)},
	}, now.AddDate(1, 0, 0))
	dir := result.Dir(d.Config.Paths.Data, "/home/demo/docs-site")
	must(t, os.MkdirAll(dir, 0o700))
	for task := range 30 {
		for l, cost := range map[level.Level]float64{level.High: 1.1, level.XHigh: 1.9} {
			must(t, result.Append(filepath.Join(dir, "results.jsonl"), result.Row{
				Task: fmt.Sprint(task), Setting: ladder.Rungs{l}, Tried: 1, PassedAll: task%4 > 0, Cost: cost + float64(task%3)/10, Seconds: 200 * cost,
				Client: "claude", Model: "claude-opus-5-6", Usual: level.XHigh, Ended: now.AddDate(0, 0, -10),
			}))
		}
	}
}

// typed returns a turn's first request, some minutes before now.
func typed(conversation string, turn, minutesAgo int, prompt string) record.Record {
	at := now.Add(-time.Duration(minutesAgo) * time.Minute)
	return record.Record{
		ID: record.NewID(at), Time: at, Conversation: conversation, Client: "claude", Model: "claude-opus-5-6", Loop: step.Main, Kind: step.Prompt, Turn: turn,
		Prompt: prompt, Mode: policy.Enforce, Source: policy.SourceAuto, Reason: "a chore", Finished: true, Status: 200, Usage: step.Usage{Input: 9, Output: 9}, Cost: new(0.5),
		Usual: level.High, ClientLevel: level.High, Wanted: level.Low, Sent: level.Low,
	}
}
