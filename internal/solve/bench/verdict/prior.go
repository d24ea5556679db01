package verdict

import (
	"math"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/solve/ladder"
)

const (
	// A repository may differ from the public curves by leastDoubt, and by gapDoubt of the gap between the levels.
	leastDoubt = 0.02
	gapDoubt   = 0.35
	// climbDoubt is added for a ladder, whose success is worked out and not published.
	climbDoubt = 0.04
	// A task's paired difference is taken to have usualVariance until priorTasks of the user's own say otherwise.
	usualVariance = 0.25
	priorTasks    = 8
	// With unlikeChance the curves say nothing of this repository, and the difference is only known to unlikeDoubt.
	unlikeChance = 0.05
	unlikeDoubt  = 0.25
)

// prior is what the public curves say of one model.
type prior struct {
	curves []scaledCurve
	// borrowed says that the model has no curve, so those of several others stand in.
	borrowed bool
}

// scaledCurve is a curve with the factor that makes its benchmark's gaps as wide as the steepest benchmark's.
// Nobody knows which benchmark a repository is like, and the steepest is the safe guess.
type scaledCurve struct {
	catalog.Curve
	scale float64
}

func newPrior(model string, published []catalog.Published) (p prior) {
	nearest := catalog.NearestCurves(model, published, 1)
	for _, near := range nearest {
		p.curves = append(p.curves, scaledCurve{near.Curve, scaleToSteepest(near.Benchmark, published)})
		p.borrowed = p.borrowed || near.Model != nearest[0].Model
	}
	return p
}

// scaleToSteepest compares benchmarks on the models that they share.
func scaleToSteepest(benchmark string, published []catalog.Published) float64 {
	rise := func(c catalog.Curve) float64 { return c.At(level.XHigh).Score - c.At(level.Low).Score }
	rises := map[string]pair{}
	for _, ours := range published {
		for _, theirs := range published {
			if ours.Benchmark == benchmark && ours.Model == theirs.Model {
				sum := rises[theirs.Benchmark]
				rises[theirs.Benchmark] = pair{sum.ours + rise(ours.Curve), sum.theirs + rise(theirs.Curve)}
			}
		}
	}
	scale := 1.0
	for _, sum := range rises {
		scale = max(scale, sum.theirs/sum.ours)
	}
	return scale
}

// at is the share solved at a level. Scaling leaves high where it is.
func (c scaledCurve) at(l level.Level) float64 {
	high := c.At(level.High).Score
	return min(max((high+c.scale*(c.At(l).Score-high))/100, 0), 1)
}

// success is the share that rungs solve. It lies halfway between two extremes: every try is independent, or a task
// that failed is solved only by the gain of a higher level.
func (c scaledCurve) success(rungs ladder.Rungs, missRate float64) float64 {
	var independent, ordered, best float64
	reached, unsolved := 1.0, 1.0
	for _, rung := range rungs {
		solves := c.at(rung)
		independent += reached * unsolved * solves
		ordered += reached * max(0, solves-best)
		reached, unsolved, best = reached*(1-missRate), unsolved*(1-solves), max(best, solves)
	}
	return (independent + ordered) / 2
}

// difference is what to expect of ours against theirs, before any run.
func (p prior) difference(ours, theirs ladder.Rungs, missRate float64) (b belief) {
	var squares, gap float64
	for _, c := range p.curves {
		d := c.success(ours, missRate) - c.success(theirs, missRate)
		b.mean, squares = b.mean+d, squares+d*d
		gap += c.at(ours[0]) - c.at(theirs[0])
	}
	n := float64(len(p.curves))
	b.mean, gap = b.mean/n, gap/n
	b.variance = squares/n - b.mean*b.mean + leastDoubt*leastDoubt + gapDoubt*gapDoubt*gap*gap
	if len(ours) > 1 || len(theirs) > 1 {
		b.variance += climbDoubt * climbDoubt
	}
	return b
}

// differences sums the paired differences in success.
type differences struct {
	count        int
	sum, squares float64
}

func (d *differences) add(value float64) {
	d.count, d.sum, d.squares = d.count+1, d.sum+value, d.squares+value*value
}

// variance is that of one task's difference.
func (d differences) variance() float64 {
	n := float64(d.count)
	return (d.squares - d.sum*d.sum/n + priorTasks*usualVariance) / (n - 1 + priorTasks)
}

// belief is a normal distribution over a difference in the share solved.
type belief struct{ mean, variance float64 }

// given weighs the runs in. Runs that contradict the curves move the weight to the case that the repository is
// unlike them, and so soon prevail.
func (b belief) given(seen differences) belief {
	observed, noise := seen.sum/float64(seen.count), seen.variance()/float64(seen.count)
	var total, mean, square float64
	for _, c := range []struct{ chance, variance float64 }{{1 - unlikeChance, b.variance}, {unlikeChance, b.variance + unlikeDoubt*unlikeDoubt}} {
		surprise, spread := observed-b.mean, c.variance+noise
		weight := c.chance * math.Exp(-surprise*surprise/(2*spread)) / math.Sqrt(spread)
		after := b.mean + surprise*c.variance/spread
		total, mean, square = total+weight, mean+weight*after, square+weight*(after*after+c.variance*noise/spread)
	}
	mean /= total
	return belief{mean, square/total - mean*mean}
}

func (b belief) chanceBelow(value float64) float64 {
	return math.Erfc((b.mean-value)/math.Sqrt(2*b.variance)) / 2
}
