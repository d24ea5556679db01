package store

import (
	"testing"
	"time"

	"effort/internal/classify"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

func TestFollowingSeesLateCommitsAndReplacements(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		writer, follower := open(Options{}), open(Options{Inspect: true})
		save := func(rec record.Record) {
			writer.SaveRecord(t.Context(), rec)
			succeed(t, writer.Flush(t.Context()))
		}
		save(request("c", 1))
		cursor, err := follower.End(t.Context())
		succeed(t, err)
		next := func() []int {
			var page []record.Record
			page, cursor, err = follower.Next(t.Context(), cursor)
			succeed(t, err)
			return turnsOf(page)
		}
		same(t, next(), nil)
		for _, n := range []int{9, 5, 5, 1, 10} { // New, older, replaced when newest, replaced when oldest, new.
			save(request("c", n))
			same(t, next(), []int{n})
		}
	})
}

func TestConversationsKeepWhatAnyRequestShowed(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s := open(Options{})
		placed, late := request("a", 3), request("a", 1)
		placed.Dir, late.Client = "/project", ""
		for _, rec := range []record.Record{request("b", 2), placed, late} {
			s.SaveRecord(t.Context(), rec)
		}
		all, err := s.Conversations(t.Context())
		succeed(t, err)
		same(t, all, []Conversation{{"a", "codex", "/project", placed.Time}, {"b", "codex", "", request("b", 2).Time}})
	})
}

func TestTheLastTurnIsTheMainLoops(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s := open(Options{})
		typed, notified, retry, side := request("c", 1), request("c", 2), request("c", 3), request("c", 4)
		notified.Kind, retry.Retry, side.Loop = step.Notification, true, step.Side
		for _, rec := range []record.Record{typed, notified, retry, side, request("other", 5)} {
			s.SaveRecord(t.Context(), rec)
		}
		found := func(rec *record.Record, err error) *record.Record {
			succeed(t, err)
			return rec
		}
		same(t, found(s.LastTypedTurnStart(t.Context(), "c")), &typed)
		same(t, found(s.LastTurnStart(t.Context(), "c")), &notified)
		same(t, found(s.LastRequest(t.Context(), "c")), &retry)
		same(t, found(s.LastRequest(t.Context(), "unknown")), nil)
	})
}

func TestTotalsCountATurnOnceAndOnlyWhatTheRouterDid(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s := open(Options{})
		raiseMidTurn := func(r *record.Record) {
			r.Kind, r.Turn, r.Wanted, r.Sent = step.Continuation, 0, level.High, level.High
		}
		for n, change := range []func(*record.Record){
			func(r *record.Record) { r.Cache = shift.CacheHit },
			raiseMidTurn,
			raiseMidTurn,
			func(r *record.Record) {
				r.Wanted, r.Sent, r.Changed, r.Cache, r.Recached = level.Low, level.Low, true, shift.CacheMiss, 3000
			},
			func(r *record.Record) {
				r.Wanted, r.Delivery, r.Cache, r.Recached = level.Low, shift.Held, shift.CacheMiss, 5000
			},
			func(r *record.Record) { r.Mode, r.Wanted = policy.Shadow, level.High },
			func(r *record.Record) { r.Mode, r.Wanted = policy.Shadow, level.Low },
			func(r *record.Record) {
				r.Source, r.ClientLevel, r.Wanted, r.Sent = policy.SourceHand, level.Max, level.Max, level.High
			},
		} {
			rec := request("c", n)
			change(&rec)
			s.SaveRecord(t.Context(), rec)
		}
		s.SaveRecord(t.Context(), request("other", 1))
		s.SaveRecord(t.Context(), request("c", -1))
		totals, err := s.Totals(t.Context(), Filter{Conversation: "c", Since: epoch})
		succeed(t, err)
		same(t, totals, Totals{
			Requests: 8, Turns: 6, Raised: 1, Lowered: 1, Held: 1, WantedHigher: 1, WantedLower: 1,
			CacheHits: 1, MissesAfterChange: 1, RecachedAfterChange: 3000, OtherMisses: 1, RecachedOther: 5000,
		})
	})
}

func labelsOf(t *testing.T, s *Store) []Label {
	t.Helper()
	labels, err := s.Labels(t.Context())
	succeed(t, err)
	return labels
}

func TestEachLabellerHasOneLabelForATurn(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s, turn := open(Options{}), request("c", 1)
		turn.Prompt, turn.Verdict = "fix it", &classify.Verdict{Classifier: "embedded", Version: "1"}
		labels := []Label{
			NewLabel(turn, level.Low, ByUser, epoch),
			NewLabel(turn, level.Medium, "a model", epoch),
			NewLabel(turn, level.High, ByUser, epoch.Add(time.Second)),
		}
		for _, label := range labels {
			succeed(t, s.SaveLabel(t.Context(), label))
		}
		same(t, labelsOf(t, s), labels[1:])
	})
}

func TestPruningLeavesWhatAResumeNeeds(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s, key := open(Options{Now: func() time.Time { return epoch }}), router.Key{Conversation: "old"}
		for n := range pruneBatch + 1 {
			s.SaveRecord(t.Context(), request("old", -n-1))
		}
		s.SaveRecord(t.Context(), request("new", 1))
		s.SaveState(t.Context(), key, stateAt(7))
		succeed(t, s.UpdateControls(t.Context(), "old", func(c *policy.Controls) { c.Mode = policy.Off }))
		succeed(t, s.SaveLabel(t.Context(), NewLabel(request("old", -1), level.Low, ByUser, epoch)))
		succeed(t, s.Prune(t.Context()))
		same(t, len(recordsOf(t, s, Filter{})), pruneBatch+2)
		succeed(t, s.Close())

		later := open(Options{KeepDays: 30, Now: func() time.Time { return epoch.AddDate(0, 0, 30) }})
		eventually(t, "pruning in the background", func() bool {
			all, err := later.Conversations(t.Context())
			return err == nil && len(all) == 1
		})
		same(t, turnsOf(recordsOf(t, later, Filter{})), []int{1})
		state, controls, err := later.Load(t.Context(), key)
		succeed(t, err)
		same(t, state, stateAt(7))
		same(t, controls.Mode, policy.Off)
		same(t, len(labelsOf(t, later)), 1)
	})
}

func TestPruningRunsDailyOrWhenTheSettingChanges(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		open(Options{Now: func() time.Time { return epoch }}).Close()
		leftAfterCheck := func(keepDays int, after time.Duration) int {
			s := open(Options{Inspect: true, KeepDays: keepDays, Now: func() time.Time { return epoch.AddDate(1, 0, 0).Add(after) }})
			s.SaveRecord(t.Context(), request("c", 1))
			succeed(t, s.Flush(t.Context()))
			succeed(t, s.pruneIfDue(t.Context()))
			return len(recordsOf(t, s, Filter{}))
		}
		same(t, leftAfterCheck(30, 0), 0)
		same(t, leftAfterCheck(30, 23*time.Hour), 1)
		same(t, leftAfterCheck(30, 25*time.Hour), 0)
		same(t, leftAfterCheck(7, 26*time.Hour), 0)
	})
}
