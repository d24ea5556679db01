package store

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

// later is a store that prunes only when told to, some days after the epoch.
func later(days, keepDays int) Options {
	return Options{Inspect: true, KeepDays: keepDays, Now: func() time.Time { return epoch.AddDate(0, 0, days) }}
}

func filesOf(path string) []byte {
	database, _ := os.ReadFile(path)
	log, _ := os.ReadFile(path + "-wal")
	return append(database, log...)
}

func savePrompts(t *testing.T, s *Store) {
	for n := range 300 {
		rec := request("c", n)
		if rec.Prompt = "forget me " + strings.Repeat("x", n); n%50 == 0 {
			rec.Prompt, rec.Time = "keep me", epoch.AddDate(0, 0, 99)
		}
		s.SaveRecord(t.Context(), rec)
	}
	succeed(t, s.Flush(t.Context()))
}

func TestPrunedPromptsLeaveTheFileAndItShrinks(t *testing.T) {
	for name, earlier := range map[string]string{
		"pruned now": `SELECT 1`,
		// The rest of the statement takes the schema back to before eras.
		"pruned by an earlier version": `DELETE FROM records WHERE body LIKE '%forget me%';
			DROP INDEX records_in_order; DROP INDEX records_by_conversation; CREATE INDEX records_by_conversation ON records (conversation)`,
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			open := openerAt(t, path)
			running := open(Options{})
			savePrompts(t, running)
			if db := outsider(t, path, earlier); name != "pruned now" {
				migration, err := migrations.ReadFile("migrations/00007_eras.sql")
				succeed(t, err)
				_, rest, _ := strings.Cut(string(migration), "DROP INDEX")
				_, err = db.Exec("DROP INDEX" + rest)
				succeed(t, err)
			}
			before := filesOf(path)
			same(t, bytes.Contains(before, []byte("forget me")), true)

			succeed(t, open(later(100, 90)).Prune(t.Context()))
			after := filesOf(path)
			same(t, bytes.Count(after, []byte("forget me")), 0)
			if len(after) > len(before)/2 {
				t.Errorf("the files went from %d to %d bytes", len(before), len(after))
			}
			same(t, len(recordsOf(t, running, Filter{})), 6)
		})
	}
}

func TestPruningKeepsOnlyTheStateThatAResumeNeeds(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s := open(Options{Now: func() time.Time { return epoch }})
		plain, byHand, drawn := stateAt(7), stateAt(7), stateAt(7)
		plain.Last.Shape = step.Step{Model: "model", ClientLevel: level.High}
		byHand.Last.Shape = step.Step{Model: "model", ClientLevel: level.Max}
		drawn.Policy.Draw = policy.Draw{Arm: policy.Control}
		kept := map[string]router.State{"by hand": byHand, "drawn": drawn, "routed": plain}
		for name, state := range kept {
			s.SaveState(t.Context(), router.Key{Conversation: name}, state)
		}
		for n := range pruneBatch + 1 {
			s.SaveState(t.Context(), router.Key{Conversation: fmt.Sprint(n)}, plain)
		}
		s.SaveState(t.Context(), router.Key{Conversation: "routed", Agent: "subagent"}, plain)
		s.SaveRecord(t.Context(), request("0", 7))
		succeed(t, s.UpdateControls(t.Context(), "routed", tick))
		succeed(t, s.Close())

		for _, each := range []struct{ days, keepDays, rows int }{{400, 0, pruneBatch + 5}, {5, 1, pruneBatch + 4}, {100, 90, len(kept)}} {
			s = open(later(each.days, each.keepDays))
			succeed(t, s.Prune(t.Context()))
			same(t, len(dump(t, s, "states")), each.rows)
		}
		for name, state := range kept {
			same(t, stateOf(t, s, router.Key{Conversation: name}), state)
		}
		resumed := stateOf(t, s, router.Key{Conversation: "0"})
		same(t, resumed.Policy.Turn.Number, 7)
		same(t, resumed.Ledger.At, request("0", 7).Time)
	})
}
