package store

import (
	"context"
	"database/sql"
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
)

// A pruner returns a statement that deletes at most pruneBatch rows. It is run until it deletes fewer.
// Cutoff is the time of the oldest record to keep, and is zero when all are kept.
type pruner func(now, cutoff time.Time) statement

// pruners is added to from init functions. Whatever a resumed conversation needs has no pruner.
var pruners = []pruner{
	func(_, cutoff time.Time) statement {
		return bind(`DELETE FROM records WHERE revision IN (SELECT revision FROM records WHERE time < $1 LIMIT $2)`, nanos(cutoff), pruneBatch)
	},
	func(_, cutoff time.Time) statement {
		return bind(`DELETE FROM conversations WHERE id IN (SELECT id FROM conversations WHERE active < $1 LIMIT $2)`, nanos(cutoff), pruneBatch)
	},
	func(now, _ time.Time) statement {
		return bind(`DELETE FROM notes WHERE name IN (SELECT name FROM notes WHERE expires <= $1 LIMIT $2)`, nanos(now), pruneBatch)
	},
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

// Prune deletes records older than Options.KeepDays, and whatever else has expired. An open store does this by
// itself about once a day.
func (s *Store) Prune(ctx context.Context) error {
	now := s.options.Now()
	var cutoff time.Time
	if s.options.KeepDays > 0 {
		cutoff = now.AddDate(0, 0, -s.options.KeepDays)
	}
	for _, prune := range pruners {
		if err := s.deleteInBatches(ctx, prune(now, cutoff)); err != nil {
			return err
		}
	}
	s.SaveNote(ctx, prunedNote, s.options.KeepDays, now.Add(pruneEvery))
	return nil
}

func (s *Store) deleteInBatches(ctx context.Context, st statement) error {
	for {
		var deleted int64
		err := s.commit(ctx, func(tx *sql.Tx) error {
			result, err := tx.ExecContext(ctx, st.query, st.args...)
			if err == nil {
				deleted, err = result.RowsAffected()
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
