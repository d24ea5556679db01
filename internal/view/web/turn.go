package web

import (
	"slices"
	"strconv"
	"time"

	"effort/internal/correction"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/store"
	"effort/internal/view/explain"
	"effort/internal/view/report"
)

// turn is one stop on a conversation's timeline.
type turn struct {
	work
	// Changes explain the later requests at which the level moved, or the user typed more.
	Changes   []change
	Subagents []work
	Rows      []requestRow
	// Typed turns can be corrected. Correction is nil until this one is.
	Typed, Latest bool
	Correction    *correction.Correction
}

// work is the requests of a turn or of one subagent, summed and explained.
type work struct {
	*report.Turn
	// Why is about the first request, and its Failure about the last: a refusal that a retry got past is no failure.
	Why   explain.Explanation
	Cache struct{ Hits, Misses, Cold int }

	last record.Record
}

type change struct {
	record.Record
	Why explain.Explanation
}

// requestRow is a request, and the steps after it that went just the same.
type requestRow struct {
	record.Record
	Why      explain.Explanation
	Repeats  int
	Dollars  float64
	Unpriced int
}

// newTurn gives advice only on the latest turn, since its commands act on the conversation as it is now.
func newTurn(c report.Conversation, records []record.Record, corrections correction.Set, latest bool) turn {
	commands := explain.InShell(c.Short)
	t := turn{work: newWork(records, commands), Rows: fold(records, commands), Latest: latest}
	if !latest || t.Why.Routine && t.Why.Failure == "" {
		t.Why.Advice = ""
	}
	var agents []string
	requests := map[string][]record.Record{}
	for _, rec := range records {
		moved := slices.ContainsFunc(t.Turn.Changes, func(other record.Record) bool { return other.ID == rec.ID })
		if moved || rec.Loop == step.Main && rec.Prompt != "" && !rec.Retry && rec.ID != t.First.ID {
			t.Changes = append(t.Changes, change{rec, explain.Decision(rec, commands)})
		}
		if rec.Loop == step.Subagent {
			if requests[rec.Agent] = append(requests[rec.Agent], rec); len(requests[rec.Agent]) == 1 {
				agents = append(agents, rec.Agent)
			}
		}
	}
	for _, agent := range agents {
		t.Subagents = append(t.Subagents, newWork(requests[agent], commands))
	}
	t.Typed = t.First.StartsTurn() && t.First.Kind == step.Prompt
	for _, saved := range corrections {
		if slices.ContainsFunc(saved.Labels, func(label store.Label) bool { return label.Record == t.First.ID }) {
			t.Correction = &saved
		}
	}
	return t
}

func newWork(records []record.Record, commands explain.Commands) work {
	w := work{Turn: report.TurnOf(records), last: records[len(records)-1]}
	w.Cache.Hits, w.Cache.Misses, w.Cache.Cold = w.Turn.Cache[shift.CacheHit], w.Turn.Cache[shift.CacheMiss], w.Turn.Cache[shift.CacheCold]
	told := w.First
	for _, rec := range records {
		if rec.Loop == told.Loop && rec.Finished {
			told.Status = rec.Status
		}
	}
	w.Why = explain.Decision(told, commands)
	return w
}

// AllRequests counts those of subagents and of the client too.
func (t turn) AllRequests() int { return t.Requests + t.OtherRequests }

// Running is false for a request whose client went away long ago.
func (t turn) Running(now time.Time) bool {
	return t.Latest && !t.last.Finished && now.Sub(t.last.Time) < report.ActiveWithin
}

// Number is empty for requests outside any turn.
func (t turn) Number() string {
	if t.First.Loop != step.Main || t.First.Turn == 0 {
		return ""
	}
	return strconv.Itoa(t.First.Turn)
}

// Name is empty when Number is.
func (t turn) Name() string {
	if t.Number() == "" {
		return ""
	}
	return "Turn " + t.Number()
}

func fold(records []record.Record, commands explain.Commands) (rows []requestRow) {
	gist := func(r record.Record) [10]any {
		return [...]any{r.Kind, r.Agent, r.Loop, r.Model, r.Wanted, r.Sent, r.Reason, r.Delivery, r.Cache, r.Status}
	}
	for i, rec := range records {
		if i == 0 || rec.Kind != step.Continuation || rec.Prompt != "" || gist(rec) != gist(records[i-1]) {
			rows = append(rows, requestRow{Record: rec, Why: explain.Decision(rec, commands), Repeats: -1})
		}
		last := &rows[len(rows)-1]
		if last.Repeats++; rec.Cost != nil {
			last.Dollars += *rec.Cost
		} else if rec.Usage != (step.Usage{}) {
			last.Unpriced++
		}
	}
	return rows
}
