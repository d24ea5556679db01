package catalog

import "effort/internal/router/level"

// Curve is how one model did on one benchmark, at each level from low upwards.
type Curve [][2]float64

// Point is the percentage of tasks solved, and the mean dollars for a task.
type Point struct{ Score, Cost float64 }

// At returns the point of a level, or of the nearest one that was measured.
func (c Curve) At(l level.Level) Point {
	point := c[min(max(int(l-level.Low), 0), len(c)-1)]
	return Point{point[0], point[1]}
}

// CurvesFor returns the model's own curves, else its brand's, else all: the first of these that gives a range.
// They come in no order.
func CurvesFor(id string) []Curve {
	model := parseName(id).model
	var own, sameBrand, all []Curve
	for _, benchmark := range builtin().Curves {
		for measured, curve := range benchmark {
			all = append(all, curve)
			if brandOf(measured) == brandOf(model) {
				sameBrand = append(sameBrand, curve)
			}
			if measured == model {
				own = append(own, curve)
			}
		}
	}
	for _, curves := range [][]Curve{own, sameBrand} {
		if len(curves) > 1 {
			return curves
		}
	}
	return all
}
