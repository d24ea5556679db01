package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

const (
	// pruneBatch is the most rows that one statement deletes, so that it holds the lock only briefly.
	pruneBatch = 500
	// prunePause outlasts a waiting writer's longest sleep, so that it gets its turn between batches.
	prunePause = writeLockWait

	pruneCheckEvery = time.Hour
	pruneEvery      = 24 * time.Hour
	// prunedNote holds the KeepDays of the last complete pruning by any process, until the next is due.
	prunedNote = "store/pruned"
	// unrewritten counts the deletions whose rows may still be readable in the file.
	unrewritten = "pruned since rewrite"
)

// pruners returns a statement for each table whose rows age. Whatever a resumed conversation needs has none.
// Cutoff is the time of the oldest record to keep, and is zero when all are kept.
func pruners(now, cutoff time.Time) []statement {
	batch := func(table, key, condition string, limit time.Time) statement {
		const query = `DELETE FROM %[1]s WHERE (%[2]s) IN (SELECT %[2]s FROM %[1]s WHERE %[3]s LIMIT $2)`
		return bind(fmt.Sprintf(query, table, key, condition), nanos(limit), pruneBatch)
	}
	return []statement{
		batch("prompts", "conversation, record", "time < $1", cutoff),
		batch("records", "revision", "time < $1", cutoff),
		batch("activity", "conversation, hour, model, project", "(hour + 1) * 3600000000000 <= $1", cutoff),
		batch("conversations", "id", "active < $1", cutoff),
		batch("projects", "id", "active < $1", cutoff),
		// A subagent that is resumed is judged anew, and its edits are found by its history.
		batch("states", "conversation, agent", "agent <> '' AND updated < $1", cutoff),
		batch("notes", "name", "expires <= $1", now),
		batch("attempts", "run, rung", "time < $1", cutoff),
		// An anchor that leads to no edit only names a conversation, and goes with that conversation's records.
		batch("anchors", "id", "edit = '00000000000000000000000000000000' AND time < $1", cutoff),
		batch("skill_decisions", "id", "time < $1", cutoff),
		batch("skill_calls", "id", "time < $1", cutoff),
	}
}

func (s *Store) keepPruning(ctx context.Context) {
	for {
		// A store that would not open has been reported already.
		if err := s.pruneIfDue(ctx); err != nil && ctx.Err() == nil && s.Opened() {
			s.options.Log.Warn("store not pruned", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pruneCheckEvery):
		}
	}
}

func (s *Store) pruneIfDue(ctx context.Context) error {
	var keptDays int
	recent, err := s.Note(ctx, prunedNote, s.options.Now(), &keptDays)
	if err != nil || recent && keptDays == s.options.KeepDays {
		return err
	}
	return s.Prune(ctx)
}

// Prune deletes records older than Options.KeepDays, and whatever else has expired, and rewrites the file without
// them. An open store does this by itself about once a day.
func (s *Store) Prune(ctx context.Context) error {
	now := s.options.Now()
	var cutoff time.Time
	if s.options.KeepDays > 0 {
		cutoff = now.AddDate(0, 0, -s.options.KeepDays)
	}
	for _, st := range pruners(now, cutoff) {
		if err := s.deleteInBatches(ctx, st); err != nil {
			return err
		}
	}
	if err := s.pruneStates(ctx, now, cutoff); err != nil {
		return err
	}
	if err := s.rewriteIfPruned(ctx); err != nil {
		return err
	}
	s.SaveNote(ctx, prunedNote, s.options.KeepDays, now.Add(pruneEvery))
	return nil
}

func (s *Store) rewriteIfPruned(ctx context.Context) error {
	deletions, err := s.counter(ctx, unrewritten)
	if err != nil || deletions <= 0 {
		return err
	}
	db, err := s.database()
	if err != nil {
		return err
	}
	// To lack the room for a copy is no fault of the store's, so this is not reported as one.
	if err := s.whileLocked(ctx, func() error { return db.rewrite(ctx) }); err != nil {
		return s.explain(err)
	}
	return s.commit(ctx, func(tx *sql.Tx) error {
		// Another process may have deleted more meanwhile.
		_, err := tx.ExecContext(ctx, `DELETE FROM counters WHERE name = $1 AND value = $2`, unrewritten, deletions)
		return err
	})
}

func (s *Store) deleteInBatches(ctx context.Context, st statement) error {
	for {
		var deleted int64
		err := s.commit(ctx, func(tx *sql.Tx) error {
			result, err := tx.ExecContext(ctx, st.query, st.args...)
			if err == nil {
				deleted, err = result.RowsAffected()
			}
			if err == nil && deleted > 0 {
				_, err = tx.ExecContext(ctx, addToCounter, unrewritten, 1)
			}
			return err
		})
		if err != nil || deleted < pruneBatch {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(prunePause):
		}
	}
}
