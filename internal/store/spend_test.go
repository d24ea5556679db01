package store

import (
	"testing"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/record"
	"effort/internal/router/step"
	"effort/internal/store/row"
)

func TestSpendOutlivesItsRecordsAndAProjectsNameDoesNot(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		const later = 10 * 24 * 3600
		s := open(Options{Now: func() time.Time { return epoch.Add(later * time.Second) }})
		lowered, undirected, recent := request("a", 0), request("a", 1), request("b", later)
		lowered.Dir, lowered.Wanted, lowered.Sent, lowered.Usage = "/old", level.Low, level.Low, step.Usage{Input: 1, CacheWrite: 2, CacheRead: 3, Output: 4}
		undirected.Kind, undirected.Model = step.Continuation, "other"
		recent.Dir, recent.Client = "/new", "claude"
		for _, rec := range []record.Record{lowered, undirected, recent} {
			decided := rec
			decided.Sent, rec.Cost = level.High, new(0.5)
			for _, version := range []record.Record{decided, rec, rec} {
				s.SaveRecord(t.Context(), version)
				succeed(t, s.Flush(t.Context()))
			}
		}
		got, err := s.Spend(t.Context(), time.Time{})
		succeed(t, err)
		same(t, len(got), 3)
		old, current, hour := row.Project{ID: got[0].Project.ID, Dir: "/old"}, row.Project{ID: got[2].Project.ID, Dir: "/new"}, epoch.Truncate(time.Hour)
		want := []row.Spend{
			{
				Hour: hour, Model: "model", Client: "codex", Project: old, Sent: level.Low, MovedFrom: level.Medium,
				Requests: 1, TypedTurns: 1, Cost: 0.5, Input: 1, CacheWrite: 2, CacheRead: 3, Output: 4,
			},
			{Hour: hour, Model: "other", Client: "codex", Project: old, Sent: level.Medium, Requests: 1, Cost: 0.5},
			{Hour: hour.Add(later * time.Second), Model: "model", Client: "claude", Project: current, Sent: level.Medium, Requests: 1, TypedTurns: 1, Cost: 0.5},
		}
		same(t, got, want)
		got, err = s.Spend(t.Context(), undirected.Time)
		succeed(t, err)
		same(t, got, want[1:])

		pruner := open(Options{KeepDays: 1, Now: func() time.Time { return recent.Time }})
		succeed(t, pruner.Prune(t.Context()))
		want[0].Project.Dir, want[1].Project.Dir = "", ""
		got, err = pruner.Spend(t.Context(), time.Time{})
		succeed(t, err)
		same(t, got, want)
	})
}
