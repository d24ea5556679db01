package store

import (
	"context"
	"database/sql"
	"time"

	"effort/internal/router/level"
)

// Attempt is one rung of a run of the ladder. It holds no text of the user's.
type Attempt struct {
	Run string
	// Rung counts from 1.
	Rung          int
	Time          time.Time
	Client, Model string
	Level         level.Level
	// Result is passed, failed, rejected or stopped.
	Result  string
	Seconds float64
	// Cost is nil when it is not known.
	Cost *float64
}

// SaveAttempt commits an attempt.
func (s *Store) SaveAttempt(ctx context.Context, a Attempt) error {
	const insert = `INSERT INTO attempts (run, rung, time, client, model, level, result, seconds, cost) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`
	return s.commit(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, insert, a.Run, a.Rung, nanos(a.Time), a.Client, a.Model, a.Level, a.Result, a.Seconds, a.Cost)
		return err
	})
}

// RungTotal sums up the attempts at one rung, on one model and at one level.
type RungTotal struct {
	Model string      `json:"model"`
	Rung  int         `json:"rung"`
	Level level.Level `json:"level"`
	// Tried leaves out the attempts that were stopped, which say nothing about their level.
	Tried  int `json:"tried"`
	Passed int `json:"passed"`
	// MeanCost is nil when no attempt's cost is known.
	MeanCost *float64 `json:"mean_cost"`
}

// RungTotals sums up the attempts since a time, in the order of model, rung and level.
func (s *Store) RungTotals(ctx context.Context, since time.Time) ([]RungTotal, error) {
	totals := []RungTotal{}
	st := bind(`SELECT model, rung, level, COUNT(*), SUM(CASE WHEN result = 'passed' THEN 1 ELSE 0 END), AVG(cost) FROM attempts
		WHERE time >= $1 AND result <> 'stopped' GROUP BY model, rung, level ORDER BY model, rung, level`, nanos(since))
	err := s.query(ctx, st, func(rows *sql.Rows) error {
		var t RungTotal
		err := rows.Scan(&t.Model, &t.Rung, &t.Level, &t.Tried, &t.Passed, &t.MeanCost)
		totals = append(totals, t)
		return err
	})
	return totals, err
}
