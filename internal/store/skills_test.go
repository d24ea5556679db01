package store

import (
	"fmt"
	"testing"
	"time"

	"effort/internal/skills/skilllog"
)

func TestSkillHintsAreJoinedWithCallsAndPruned(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		now := epoch.Add(10 * time.Hour)
		s := open(Options{KeepDays: 1, Now: func() time.Time { return now }})
		for _, hour := range []int{-48, 1, 2, 3, 10} {
			id := fmt.Sprint(hour)
			s.SaveSkillDecision(skilllog.Decision{
				ID: id, Conversation: id, Time: epoch.Add(time.Duration(hour) * time.Hour), Arm: skilllog.Hinted, Verdict: skilllog.Verdict{Suggestion: "pdf"},
			})
		}
		s.SaveSkillCall(skilllog.Call{ID: "model", Conversation: "1", Skill: "pdf", Time: epoch.Add(time.Hour + skilllog.FollowWindow)})
		s.SaveSkillCall(skilllog.Call{ID: "user", Conversation: "2", Skill: "pdf", Time: epoch.Add(2 * time.Hour), Typed: true})
		s.SaveNote(t.Context(), skilllog.ListingPrefix+"1", skilllog.Listing{SavedTokens: 7}, time.Time{})

		for conversation, want := range map[string]bool{"1": true, "3": true, "-48": false, "other": false} {
			if seen, err := s.SkillSeen(t.Context(), conversation, "pdf", epoch); seen != want || err != nil {
				t.Errorf("seen in %s: got %v, %v", conversation, seen, err)
			}
		}
		if err := s.Prune(t.Context()); err != nil {
			t.Fatal(err)
		}
		h, err := s.SkillHistory(t.Context(), time.Time{}, now)
		if err != nil || len(h.Decisions) != 4 || len(h.Calls) != 2 || !h.Calls[1].Typed || h.Ignored["pdf"] != 2 || h.Listings["1"].SavedTokens != 7 {
			t.Errorf("got %+v, %v", h, err)
		}
	})
}
