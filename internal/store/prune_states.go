package store

import (
	"context"
	"database/sql"
	"time"

	"effort/internal/router/policy"
	"effort/internal/store/row"
)

// leastStateLife keeps a conversation's task in hand over a holiday, however briefly its records are kept.
const leastStateLife = 30 * 24 * time.Hour

// pruneStates deletes the states of idle conversations that would resume the same without them.
func (s *Store) pruneStates(ctx context.Context, now, cutoff time.Time) error {
	// A state says which of the controls have been used, so it stays with them.
	const idle = `agent = '' AND updated < $1 AND NOT EXISTS (SELECT 1 FROM controls WHERE controls.conversation = states.conversation)`
	before := min(nanos(cutoff), nanos(now.Add(-leastStateLife)))
	for after, read := "", pruneBatch; read == pruneBatch; {
		var deletion write
		read = 0
		page := bind(`SELECT conversation, body FROM states WHERE `+idle+` AND conversation > $2 ORDER BY conversation LIMIT $3`, before, after, pruneBatch)
		err := s.query(ctx, page, func(r *sql.Rows) error {
			var body []byte
			var state row.State
			read++
			err := r.Scan(&after, &body)
			if err == nil && decode(body, &state) == nil && !holdsUsersWord(state) {
				deletion.statements = append(deletion.statements, bind(`DELETE FROM states WHERE `+idle+` AND conversation = $2`, before, after))
			}
			return err
		})
		if err == nil && len(deletion.statements) > 0 {
			deletion.statements = append(deletion.statements, bind(addToCounter, unrewritten, 1))
			err = s.commitWrites(ctx, []*write{&deletion}, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holdsUsersWord reports whether a state has something that the next request would not show: that the client's level
// was set by hand, a minimum for the next turn, or the conversation's arm of the trial that the user started.
func holdsUsersWord(state row.State) bool {
	last := state.Last.Shape
	byHand := last.SetByHand || last.ClientLevel != state.Policy.Usual[last.Model].Or(last.ClientLevel)
	return byHand || state.Policy.NextMinimum != policy.Minimum{} || state.Policy.Draw != policy.Draw{}
}

// stateFromTurns stands in for a state that was pruned. The turns go on counting, and the cache is known to be cold.
func (s *Store) stateFromTurns(ctx context.Context, conversation string) (state row.State, err error) {
	const last = `SELECT turn, started, model FROM turns WHERE conversation = $1 AND starts > 0 AND started < $2 ORDER BY turn DESC LIMIT 1`
	err = s.query(ctx, bind(last, conversation, nanos(s.options.Now().Add(-leastStateLife))), func(r *sql.Rows) error {
		var started int64
		err := r.Scan(&state.Policy.Turn.Number, &started, &state.Ledger.Model)
		state.Ledger.At = time.Unix(0, started)
		return err
	})
	return state, err
}
