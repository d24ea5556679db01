package store

import (
	"testing"
	"time"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/store/row"
)

// drawnWork is a routed turn with a checkpoint, a subagent and a side request, and the turn after it.
func drawnWork() []record.Record {
	work := make([]record.Record, 5)
	for n := range work {
		work[n] = request("c", n*1000)
		work[n].Turn, work[n].Cost, work[n].Timings = 1, new(float64(int(1)<<n)), record.Timings{Total: 500, Classify: 2}
	}
	work[0].Trial = policy.Draw{Arm: policy.Routed, Unit: policy.PerTurn, Share: 0.25}
	work[0].Verdict = &classify.Verdict{Classifier: "service", Effort: classify.Probabilities{Low: 0.5, High: 0.5}, Call: classify.Call{Cost: 0.25}}
	work[0].Wanted, work[0].Sent, work[0].Expected = level.Low, level.Low, shift.Cache{Warm: true, Tokens: 900}
	work[1].Kind, work[1].Delivery, work[1].Note, work[1].ShiftPrice = step.Continuation, shift.Held, policy.NoteCache, 0.5
	work[1].Checkpoint = &record.Checkpoint{Reading: classify.Reading{Call: classify.Call{Cost: 0.5}}}
	work[2].Loop, work[2].Agent, work[2].Turn = step.Subagent, "helper", 7
	work[3].Loop = step.Side
	work[4].Turn, work[4].Interrupted, work[4].Cost, work[4].Usage.Output = 2, true, nil, 10
	return work
}

func checkDrawnWork(t *testing.T, s *Store) {
	t.Helper()
	succeed(t, s.SaveLabel(t.Context(), NewLabel(drawnWork()[0], level.High, ByUser, epoch)))
	turns, err := s.TrialTurns(t.Context(), time.Time{})
	succeed(t, err)
	same(t, turns, []row.Turn{{
		Conversation: "c", Number: 1, Started: epoch, Draw: drawnWork()[0].Trial, Typed: true, MarkedTooLow: true,
		Known: row.Known{Model: "model", Pick: level.Low, Difficulty: 2, Context: 900}, Dollars: 15.75, Seconds: 2, Steps: 3,
	}, {
		Conversation: "c", Number: 2, Started: epoch.Add(4000 * time.Second), Alike: true, Typed: true, Interrupts: true,
		Known: row.Known{Model: "model", Pick: level.Medium, Cold: true}, Seconds: 0.5, Steps: 1, Unpriced: 1,
	}})
	same(t, sumSince(t, s, time.Time{}), Sums{Requests: 5, Turns: 2, Cost: 15, Unpriced: 1, ShiftPrice: 0.5, ClassifierCalls: 2, ClassifierCost: 0.75, ClassifyMS: 10})
	totals, err := s.Totals(t.Context(), Filter{})
	succeed(t, err)
	same(t, totals, Totals{Requests: 5, Turns: 2, Lowered: 1, Held: 1})
	spend, err := s.Spend(t.Context(), time.Time{})
	succeed(t, err)
	movedFrom := map[level.Level]float64{}
	for _, part := range spend {
		movedFrom[part.MovedFrom] += part.Cost
	}
	same(t, movedFrom, map[level.Level]float64{level.Medium: 1, level.Unset: 14})
}

func sumSince(t *testing.T, s *Store, since time.Time) (sums Sums) {
	hours, err := s.Hours(t.Context(), since)
	succeed(t, err)
	for _, hour := range hours {
		sums.Add(hour.Sums)
	}
	return sums
}

func TestRollupsFollowRewritesAndOutlivePruning(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s := open(Options{KeepDays: 1, Now: func() time.Time { return epoch }})
		for _, rec := range drawnWork() {
			decided := rec
			decided.Cost, decided.Wanted, decided.Sent = nil, level.High, level.High
			for _, version := range []record.Record{decided, rec, rec} {
				s.SaveRecord(t.Context(), version)
				succeed(t, s.Flush(t.Context()))
			}
		}
		checkDrawnWork(t, s)
		same(t, sumSince(t, s, epoch.Add(1500*time.Second)).Requests, 3)

		later := open(Options{KeepDays: 1, Now: func() time.Time { return epoch.AddDate(1, 0, 0) }})
		succeed(t, later.Prune(t.Context()))
		same(t, len(recordsOf(t, later, Filter{})), 0)
		checkDrawnWork(t, later)
	})
}

func TestATurnIsAlikeOnlyWhileEveryRequestOfItIs(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s := open(Options{})
		alike := func(records ...record.Record) bool {
			for _, r := range records {
				s.SaveRecord(t.Context(), r)
			}
			turns, err := s.TrialTurns(t.Context(), time.Time{})
			succeed(t, err)
			return turns[0].Alike
		}
		work := drawnWork()
		first, next, subagent, side := work[0], work[1], work[2], work[3]
		first.ArmsAlike, next.ArmsAlike, next.Trial, subagent.Trial = true, true, first.Trial, first.Trial
		same(t, []bool{alike(first, next, side), alike(subagent), alike(first)}, []bool{true, false, false})
	})
}
