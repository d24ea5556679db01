package tally

import (
	"cmp"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/store"
)

func TestTheExitLineAndTheStoreCountATurnAlike(t *testing.T) {
	const low, medium, high = level.Low, level.Medium, level.High
	type records = []record.Record
	for name, test := range map[string]struct {
		records records
		want    Turns
	}{
		"lowered":              {records{{Wanted: low, Sent: low, Changed: true}, {Wanted: low, Sent: low}}, Turns{Lowered: 1}},
		"left low":             {records{{Wanted: low, Sent: low}}, Turns{Lowered: 1}},
		"lowered, then raised": {records{{Wanted: low, Sent: low}, {Wanted: high, Sent: high, Changed: true}}, Turns{Raised: 1, Lowered: 1}},
		"held for the cache":   {records{{Wanted: high, Sent: medium, Delivery: shift.Held}}, Turns{Held: 1}},
		"held at a rate limit": {records{{Wanted: medium, Sent: medium, Note: policy.NoteQuota}}, Turns{Held: 1}},
		"held high":            {records{{Wanted: medium, Sent: high, Delivery: shift.Held}}, Turns{Raised: 1, Held: 1}},
		"shadow mode": {
			records{{Mode: policy.Shadow, Wanted: low, Sent: medium}, {Loop: step.Subagent, Wanted: high, Sent: high}},
			Turns{Shadow: 1, WantedLower: 1},
		},
		"/effort-high in shadow mode": {
			records{{Mode: policy.Shadow, Source: policy.SourceMinimum, Wanted: high, Sent: high, Changed: true}},
			Turns{Raised: 1, Shadow: 1},
		},
		"withdrawn by the door": {
			records{{ID: "a", Wanted: high, Sent: high, Changed: true}, {ID: "a", Wanted: high, Sent: medium, Delivery: shift.Held}},
			Turns{Held: 1},
		},
		"capped by the client": {
			records{{Source: policy.SourceClient, Wanted: low, Sent: low}, {Source: policy.SourceHand, Wanted: medium, Sent: low}, {Wanted: medium, Sent: low}},
			Turns{},
		},
	} {
		t.Run(name, func(t *testing.T) {
			stored := store.Open(filepath.Join(t.TempDir(), "effort.db"), store.Options{})
			defer stored.Close()
			tally := Start(&router.Router{Store: stored})
			for i, rec := range test.records {
				rec.ID, rec.Time, rec.Conversation, rec.Turn = cmp.Or(rec.ID, fmt.Sprint(i)), time.Now(), "c", 1
				rec.Loop, rec.Mode, rec.Source, rec.ClientLevel = cmp.Or(rec.Loop, step.Main), cmp.Or(rec.Mode, policy.Enforce), cmp.Or(rec.Source, policy.SourceAuto), medium
				tally.SaveRecord(t.Context(), rec)
			}
			want := test.want
			want.Total = 1
			if got := tally.Turns(); got != want {
				t.Errorf("the tally has %+v, want %+v", got, want)
			}
			for _, filter := range []store.Filter{{}, {Conversation: "c"}} {
				s, err := stored.Totals(t.Context(), filter)
				if got := (Turns{1, s.Raised, s.Lowered, s.Held, want.Shadow, s.WantedHigher, s.WantedLower}); err != nil || got != want {
					t.Errorf("the store has %+v and %v, want %+v", got, err, want)
				}
			}
		})
	}
}
