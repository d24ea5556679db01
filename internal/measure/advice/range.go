package advice

import "math"

// Range spans what different assumptions predict. It is not a confidence interval.
type Range struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// NoRange is what Including starts from.
var NoRange = Range{math.Inf(1), math.Inf(-1)}

// Including returns the range widened to hold a value.
func (r Range) Including(value float64) Range { return Range{min(r.Low, value), max(r.High, value)} }

// Plus adds the ends of two ranges.
func (r Range) Plus(other Range) Range { return Range{r.Low + other.Low, r.High + other.High} }

// Times multiplies both ends.
func (r Range) Times(factor float64) Range {
	return NoRange.Including(r.Low * factor).Including(r.High * factor)
}

// Middle returns the mean of the ends.
func (r Range) Middle() float64 { return (r.Low + r.High) / 2 }
