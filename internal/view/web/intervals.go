package web

import (
	"math"

	"effort/internal/view/report"
)

// interval is a row of the trial's chart. Its axis runs from a third to three times, so that a halving and a
// doubling look alike.
type interval struct {
	report.EffectText
	Low, High, Estimate place
	HasEstimate         bool
}

func placeOfChange(change float64) place {
	const widest = 3
	return place(min(1, max(0, 0.5+math.Log(1+change)/math.Log(widest)/2)))
}

// Axis labels the intervals.
func (overview) Axis() []tick {
	return []tick{{placeOfChange(-0.5), "−50%"}, {placeOfChange(0), "0"}, {placeOfChange(1), "+100%"}}
}

func plotIntervals(t report.Trial) (rows []interval) {
	if t.Result == nil {
		return nil
	}
	for _, effect := range t.Effects {
		row := interval{EffectText: report.DescribeEffect(effect), High: 1}
		if effect.Change != nil {
			row.Estimate, row.HasEstimate = placeOfChange(*effect.Change), true
		}
		if effect.Low != nil {
			row.Low = placeOfChange(*effect.Low)
		}
		if effect.High != nil {
			row.High = placeOfChange(*effect.High)
		}
		rows = append(rows, row)
	}
	return rows
}
