package audit

import (
	"maps"
	"slices"

	"effort/internal/catalog"
	"effort/internal/measure/advice"
	"effort/internal/router/level"
	"effort/internal/router/policy"
)

var (
	goals       = policy.Goals
	fixedLevels = [...]level.Level{level.Low, level.Medium, level.High, level.XHigh}
)

// CacheKept names the estimate for goal save on models that change level without losing the cache.
const CacheKept = "save, cache kept"

// scenarios names the estimates. The constants below are indexes into it.
var scenarios = [cleanSteps + 1]string{
	"goal save", "goal balanced", "goal quality", CacheKept,
	"fixed low", "fixed medium", "fixed high", "fixed xhigh", "low on clean steps",
}

const (
	cacheKept  = len(goals)
	firstFixed = cacheKept + 1
	cleanSteps = firstFixed + len(fixedLevels)
)

// alternative is a request under a scenario: its level, and the dollars of cache that reaching it would lose.
type alternative struct {
	level   level.Level
	rewrite float64
}

// Estimate is what one way of setting the level would likely have changed, on the logged models and by the published curves.
type Estimate struct {
	Name string `json:"name"`
	// Cost is the change in percent of the priced spend, with Rewrites. It is nil when nothing has a price.
	Cost *advice.Range `json:"cost_percent"`
	// Success is the change in percentage points of benchmark tasks solved.
	Success advice.Range `json:"success_points"`
	// Rewrites is the dollars of cache that its changes would have lost.
	Rewrites float64 `json:"cache_rewrites_usd"`
	// Below is the percentage of judged turns that would have started below the classifier's level.
	Below float64 `json:"turns_below_pick_percent"`
}

// moves is the work that a scenario runs at another level than it had.
type moves struct {
	byModel  map[string]*grid
	rewrites float64
}

// grid is indexed by the level that requests had, and then by the one that they get.
type grid [level.Max + 1][level.Max + 1]struct{ dollars, requests float64 }

func (m *moves) add(e *entry, would alternative, weight float64) {
	m.rewrites += weight * would.rewrite
	if would.level == e.level {
		return
	}
	if m.byModel == nil {
		m.byModel = map[string]*grid{}
	}
	cell := &slot(m.byModel, e.model)[e.level][would.level]
	cell.dollars += weight * e.cost.total()
	cell.requests += weight
}

// under returns the change in dollars that a curve predicts, and the sum over requests of the change in score.
func (g *grid) under(c catalog.Curve) (dollars, points float64) {
	for from, row := range g {
		for to, cell := range row {
			had, gets := c.At(level.Level(from)), c.At(level.Level(to))
			dollars += cell.dollars * (gets.Cost/had.Cost - 1)
			points += cell.requests * (gets.Score - had.Score)
		}
	}
	return dollars, points
}

// estimate is given the number and cost of all the requests that were added.
func (m *moves) estimate(requests, cost float64) Estimate {
	dollars, points := advice.Range{Low: m.rewrites, High: m.rewrites}, advice.Range{}
	for _, model := range slices.Sorted(maps.Keys(m.byModel)) {
		modelDollars, modelPoints := advice.NoRange, advice.NoRange
		for _, c := range catalog.CurvesFor(model) {
			d, p := m.byModel[model].under(c)
			modelDollars, modelPoints = modelDollars.Including(d), modelPoints.Including(p)
		}
		dollars, points = dollars.Plus(modelDollars), points.Plus(modelPoints)
	}
	estimate := Estimate{Success: points.Times(1 / max(1, requests)), Rewrites: m.rewrites}
	if cost > 0 {
		estimate.Cost = new(dollars.Times(100 / cost))
	}
	return estimate
}
