package catalog

import (
	"maps"
	"slices"

	"effort/internal/router/level"
)

// Curve is how one model did on one benchmark, at each level from low upwards.
type Curve [][2]float64

// Point is the percentage of tasks solved, and the mean dollars for a task.
type Point struct{ Score, Cost float64 }

// At returns the point of a level, or of the nearest one that was measured.
func (c Curve) At(l level.Level) Point {
	point := c[min(max(int(l-level.Low), 0), len(c)-1)]
	return Point{point[0], point[1]}
}

// Published is a curve with its source.
type Published struct {
	Benchmark, Model string
	Curve
}

// AllCurves returns every curve, by benchmark and then by model.
func AllCurves() (all []Published) {
	curves := builtin().Curves
	for _, benchmark := range slices.Sorted(maps.Keys(curves)) {
		for _, model := range slices.Sorted(maps.Keys(curves[benchmark])) {
			all = append(all, Published{benchmark, model, curves[benchmark][model]})
		}
	}
	return all
}

// NearestCurves returns the model's own curves, else its brand's, else all: the first of these that has enough.
func NearestCurves(id string, all []Published, enough int) []Published {
	model := parseName(id).model
	var own, sameBrand []Published
	for _, p := range all {
		if brandOf(p.Model) == brandOf(model) {
			sameBrand = append(sameBrand, p)
		}
		if p.Model == model {
			own = append(own, p)
		}
	}
	for _, curves := range [][]Published{own, sameBrand} {
		if len(curves) >= enough {
			return curves
		}
	}
	return all
}

// CurvesFor returns the nearest curves that give a range.
func CurvesFor(id string) (curves []Curve) {
	for _, p := range NearestCurves(id, AllCurves(), 2) {
		curves = append(curves, p.Curve)
	}
	return curves
}

// CheaperForATask returns the maker's next cheaper model where it costs less for a whole task, and otherwise nothing.
// It takes only the maker's own id, since another host would not know the answer.
func CheaperForATask(id string) string { return builtin().Cheaper[id] }
