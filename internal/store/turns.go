package store

import (
	"context"
	"database/sql"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/store/row"
)

const selectTurns = `SELECT conversation, turn, started, arm, unit, share, model, pick, difficulty, context, cold, typed, interrupts, corrects,
		EXISTS (SELECT 1 FROM labels WHERE labels.record = turns.record AND labeller = '` + ByUser + `' AND level > turns.sent),
		cost, total_ms / 1000, steps, failed_tools, unpriced,
		CASE WHEN share > 0 THEN arms = ` + armsAlike + ` ELSE raised + lowered + held + wanted_higher + wanted_lower = 0 END
	FROM turns WHERE starts > 0 AND started >= $1 `

// Turns returns the turns that began since a time, by conversation and then by number. Pruning leaves them.
func (s *Store) Turns(ctx context.Context, since time.Time) ([]row.Turn, error) {
	return s.turns(ctx, bind(selectTurns+`ORDER BY conversation, turn`, nanos(since)))
}

// TrialTurns is Turns for the conversations that the trial drew from.
func (s *Store) TrialTurns(ctx context.Context, since time.Time) ([]row.Turn, error) {
	const drawn = `AND conversation IN (SELECT conversation FROM turns WHERE share > 0) ORDER BY conversation, turn`
	return s.turns(ctx, bind(selectTurns+drawn, nanos(since)))
}

func (s *Store) turns(ctx context.Context, st statement) (turns []row.Turn, err error) {
	var t row.Turn
	var started, pick int64
	// Scanning into a named type would go through reflection.
	var arm, unit string
	targets := []any{
		&t.Conversation, &t.Number, &started, &arm, &unit, &t.Draw.Share,
		&t.Known.Model, &pick, &t.Known.Difficulty, &t.Known.Context, &t.Known.Cold, &t.Typed, &t.Interrupts, &t.Corrects,
		&t.MarkedTooLow, &t.Dollars, &t.Seconds, &t.Steps, &t.FailedTools, &t.Unpriced, &t.Alike,
	}
	err = s.flushAndQuery(ctx, st, func(r *sql.Rows) error {
		err := r.Scan(targets...)
		t.Started, t.Known.Pick, t.Draw.Arm, t.Draw.Unit = time.Unix(0, started), level.Level(pick), policy.Arm(arm), policy.Unit(unit)
		turns = append(turns, t)
		return err
	})
	return turns, err
}

// Checkpoints returns the latest records since a time that have a checkpoint, by time alone, which their index has in order.
func (s *Store) Checkpoints(ctx context.Context, since time.Time, limit int) ([]record.Record, error) {
	_ = s.Flush(ctx) // What is committed is still worth reading.
	return bodies[record.Record](ctx, s, bind(`SELECT body FROM records WHERE checkpoint AND time >= $1 ORDER BY time DESC LIMIT $2`, nanos(since), limit))
}
