package ladder

import (
	"math/rand/v2"
	"slices"
)

const resamples = 2000

// Estimate is a value with its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// estimate resamples the tasks of two paired series, and gives the percentile interval of a statistic of their
// means. The seed is fixed, so the same trials give the same figures.
func estimate(ours, theirs []Score, statistic func(ours, theirs Score) float64) Estimate {
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // Repeatable on purpose.
	values := make([]float64, resamples)
	weight := 1 / float64(len(ours))
	for i := range values {
		var a, b Score
		for range ours {
			drawn := random.IntN(len(ours))
			a.add(weight, ours[drawn])
			b.add(weight, theirs[drawn])
		}
		values[i] = statistic(a, b)
	}
	slices.Sort(values)
	const tail = resamples / 40
	return Estimate{statistic(mean(ours), mean(theirs)), values[tail], values[resamples-1-tail]}
}
