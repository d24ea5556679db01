package verdict

import (
	"math"

	"effort/internal/solve/ladder"
)

const (
	// z95 leaves 2.5% of a normal distribution on each side.
	z95 = 1.96
	// leastForInterval is how many pairs it takes to say anything of their spread.
	leastForInterval = 5
)

// share gives Wilson's interval.
func share(part, whole int) ladder.Estimate {
	k, n := float64(part), float64(whole)
	middle := (k + z95*z95/2) / (n + z95*z95)
	half := z95 * math.Sqrt(k*(n-k)/n+z95*z95/4) / (n + z95*z95)
	return ladder.Estimate{Value: k / n, Low: max(0, middle-half), High: min(1, middle+half)}
}

// pairedDifference gives the interval of Bonett and Price, which adds a win and a loss. It holds its coverage on
// few tasks, and keeps a width when the two settings agree on all of them.
func pairedDifference(won, lost, tasks int) ladder.Estimate {
	n := float64(tasks + 2)
	wins, losses := float64(won+1)/n, float64(lost+1)/n
	middle := wins - losses
	half := z95 * math.Sqrt((wins+losses-middle*middle)/n)
	return ladder.Estimate{Value: float64(won-lost) / float64(tasks), Low: max(-1, middle-half), High: min(1, middle+half)}
}

// Ratio is a setting's total over the baseline's. Low and High give its 95% interval, and are nil on too few tasks.
type Ratio struct {
	Value float64  `json:"value"`
	Low   *float64 `json:"low"`
	High  *float64 `json:"high"`
}

type pair struct{ ours, theirs float64 }

// ratio gives the jackknife interval of the logarithm. A sample of costs has often missed the rare dear task, so
// the task that moves the ratio most counts twice in the variance.
func ratio(pairs []pair) *Ratio {
	var total pair
	for _, p := range pairs {
		total.ours, total.theirs = total.ours+p.ours, total.theirs+p.theirs
	}
	if total.ours <= 0 || total.theirs <= 0 {
		return nil
	}
	r := &Ratio{Value: total.ours / total.theirs}
	var squares, largest float64
	for _, p := range pairs {
		moved := math.Log((total.ours - p.ours) / (total.theirs - p.theirs) / r.Value)
		squares, largest = squares+moved*moved, max(largest, moved*moved)
	}
	// It is not finite when one task holds the whole of a total.
	reach := math.Exp(t95(len(pairs)-1) * math.Sqrt(squares+largest))
	if len(pairs) >= leastForInterval && reach < math.MaxFloat32 {
		r.Low, r.High = new(r.Value/reach), new(r.Value*reach)
	}
	return r
}

// t95 is z95 for Student's distribution, within 1% from four degrees of freedom up.
func t95(degrees int) float64 {
	v := float64(degrees)
	return z95 + 2.372/v + 2.823/(v*v) + 2.556/(v*v*v)
}
