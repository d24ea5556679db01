package web

import (
	"math"

	"effort/internal/view/report"
)

// interval is a row of the trial's chart. Its axis runs from a third to three times, so that a halving and a
// doubling look alike.
type interval struct {
	report.EffectText
	Low, High, Estimate coordinate
	HasEstimate         bool
}

func coordinateOfChange(change float64) coordinate {
	const widest = 3
	return coordinate(min(1, max(0, 0.5+math.Log(1+change)/math.Log(widest)/2)))
}

// Axis labels the intervals.
func (overview) Axis() []tick {
	return []tick{{coordinateOfChange(-0.5), "−50%"}, {coordinateOfChange(0), "0"}, {coordinateOfChange(1), "+100%"}}
}

func plotIntervals(t report.Trial) (rows []interval) {
	if t.Result == nil {
		return nil
	}
	for _, effect := range t.Effects {
		row := interval{EffectText: report.DescribeEffect(effect), High: 1}
		if effect.Change != nil {
			row.Estimate, row.HasEstimate = coordinateOfChange(*effect.Change), true
		}
		if effect.Low != nil {
			row.Low = coordinateOfChange(*effect.Low)
		}
		if effect.High != nil {
			row.High = coordinateOfChange(*effect.High)
		}
		rows = append(rows, row)
	}
	return rows
}
