package audit

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"effort/internal/catalog"
	"effort/internal/router/level"
)

// Range spans what the different curves predict. It is not a confidence interval.
type Range struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

var emptyRange = Range{math.Inf(1), math.Inf(-1)}

func (r Range) including(value float64) Range { return Range{min(r.Low, value), max(r.High, value)} }

func (r Range) plus(other Range) Range { return Range{r.Low + other.Low, r.High + other.High} }

func (r Range) times(factor float64) Range { return Range{r.Low * factor, r.High * factor} }

func (r Range) middle() float64 { return (r.Low + r.High) / 2 }

// Estimate is what one way of setting the level would likely have changed.
type Estimate struct {
	Name string `json:"name"`
	// Cost is the change in percent of the priced spend, with Rewrites. It is nil when nothing has a price.
	Cost *Range `json:"cost_percent"`
	// Success is the change in percentage points of benchmark tasks solved.
	Success Range `json:"success_points"`
	// Rewrites is the dollars of cache that its changes would have lost.
	Rewrites float64 `json:"cache_rewrites_usd"`
	// Below is the percentage of judged turns that would have started below the classifier's level.
	Below float64 `json:"turns_below_pick_percent"`
}

// moves is the work that a scenario runs at another level than it had.
type moves struct {
	byModel  map[string]*grid
	rewrites float64
	below    int
}

// grid is indexed by the level that requests had, and then by the one that they get.
type grid [level.Max + 1][level.Max + 1]struct {
	dollars  float64
	requests int
}

func (m *moves) add(e *entry, would alternative) {
	m.rewrites += would.rewrite
	if e.startsTurn && would.level < e.judged {
		m.below++
	}
	if would.level == e.level {
		return
	}
	if m.byModel == nil {
		m.byModel = map[string]*grid{}
	}
	cell := &slot(m.byModel, e.model)[e.level][would.level]
	cell.dollars += e.cost.total()
	cell.requests++
}

// under returns the change in dollars that a curve predicts, and the sum over requests of the change in score.
func (g *grid) under(c catalog.Curve) (dollars, points float64) {
	for from, row := range g {
		for to, cell := range row {
			had, gets := c.At(level.Level(from)), c.At(level.Level(to))
			dollars += cell.dollars * (gets.Cost/had.Cost - 1)
			points += float64(cell.requests) * (gets.Score - had.Score)
		}
	}
	return dollars, points
}

func (m *moves) estimate(name string, all Spend, judgedTurns int) Estimate {
	dollars, points := Range{m.rewrites, m.rewrites}, Range{}
	for _, model := range slices.Sorted(maps.Keys(m.byModel)) {
		modelDollars, modelPoints := emptyRange, emptyRange
		for _, c := range catalog.CurvesFor(model) {
			d, p := m.byModel[model].under(c)
			modelDollars, modelPoints = modelDollars.including(d), modelPoints.including(p)
		}
		dollars, points = dollars.plus(modelDollars), points.plus(modelPoints)
	}
	estimate := Estimate{Name: name, Success: points.times(1 / float64(all.Requests)), Rewrites: m.rewrites, Below: percent(m.below, judgedTurns)}
	if all.Cost > 0 {
		estimate.Cost = new(dollars.times(100 / all.Cost))
	}
	return estimate
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(cmp.Or(whole, 1)) }
