package web

import (
	"slices"
	"time"

	"effort/internal/router/record"
)

// checkpoints is a chart of readings against their bar, oldest first.
type checkpoints struct {
	Now                time.Time
	Marks              []mark
	Met, Under, Missed int
}

type mark struct {
	record.Checkpoint
	Time time.Time
	// The bar runs from Left to Right, at BarY.
	Left, X, Right, Y, BarY coordinate
	Met                     bool
}

// Rows labels the axis of confidence.
func (checkpoints) Rows() []tick { return []tick{{0, "1.0"}, {0.5, "0.5"}, {1, "0"}} }

// plotCheckpoints takes records in any order, and passes over those without a checkpoint.
func plotCheckpoints(records []record.Record, now time.Time) checkpoints {
	chart := checkpoints{Now: now}
	for _, rec := range records {
		if rec.Checkpoint != nil {
			chart.Marks = append(chart.Marks, mark{Checkpoint: *rec.Checkpoint, Time: rec.Time})
		}
	}
	slices.SortStableFunc(chart.Marks, func(a, b mark) int { return a.Time.Compare(b.Time) })
	for i := range chart.Marks {
		m, slot := &chart.Marks[i], 1/coordinate(len(chart.Marks))
		m.Left, m.X, m.Right = coordinate(i)*slot, (coordinate(i)+0.5)*slot, coordinate(i+1)*slot
		m.Y, m.BarY = coordinate(1-m.LevelConfidence), coordinate(1-m.Bar)
		switch {
		case m.Missed:
			chart.Missed++
		case m.LevelConfidence >= m.Bar:
			m.Met = true
			chart.Met++
		default:
			chart.Under++
		}
	}
	return chart
}
