package trial

import (
	"math"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/store/row"
)

const (
	features = 9
	// ridge keeps the first predictions near the plain mean.
	ridge = 20
	// groupPrior is how many units of its own a group needs for its mean to weigh as much as the overall one.
	groupPrior = 5
	// maxMultiple keeps one huge unit from bending the fit. The comparison itself takes every outcome whole.
	maxMultiple = 10
)

type vector [features]float64

func (v *vector) dot(other *vector) (sum float64) {
	for i := range v {
		sum += v[i] * other[i]
	}
	return sum
}

func featuresOf(k row.Known) vector {
	flag := func(set bool) float64 {
		if set {
			return 1
		}
		return 0
	}
	const middle, typicalContext, largest = 2.5, 100_000, 10
	var difficulty float64
	if k.Difficulty > 0 {
		difficulty = k.Difficulty - middle
	}
	context := min(float64(k.Context)/typicalContext, largest)
	return vector{
		1, difficulty, difficulty * difficulty, flag(k.Pick == level.Low), flag(k.Pick >= level.High),
		context, context * difficulty, flag(k.Cold), flag(k.Cold) * context,
	}
}

type group struct {
	model string
	unit  policy.Unit
}

type tally struct {
	count float64
	sum   Outcome
}

func (t *tally) add(outcome Outcome) {
	t.count++
	for m, value := range outcome {
		t.sum[m] += value
	}
}

// predictor expects a unit's outcome from the units before it: the mean of its model, times a factor that is
// fitted to what is Known by recursive least squares. A poor prediction widens an interval and cannot bias it.
type predictor struct {
	all     tally
	groups  map[group]*tally
	inverse [features]vector
	weights [metrics]vector
}

func newPredictor() *predictor {
	p := &predictor{groups: map[group]*tally{}}
	for i := range p.inverse {
		p.inverse[i][i] = 1.0 / ridge
	}
	return p
}

// next returns the prediction for a unit, and only then learns from its outcome.
func (p *predictor) next(u *Unit) (predicted Outcome) {
	key := group{u.Known.Model, u.Draw.Unit}
	own := p.groups[key]
	if own == nil {
		own = &tally{}
		p.groups[key] = own
	}
	x := featuresOf(u.Known)
	gain := p.gain(&x)
	for m, observed := range u.Outcome {
		mean := (own.sum[m] + groupPrior*p.all.sum[m]/max(1, p.all.count)) / (own.count + groupPrior)
		factor := 1 + p.weights[m].dot(&x)
		predicted[m] = mean * math.Max(0, factor)
		if mean > 0 {
			miss := min(observed/mean, maxMultiple) - factor
			for i := range gain {
				p.weights[m][i] += gain[i] * miss
			}
		}
	}
	own.add(u.Outcome)
	p.all.add(u.Outcome)
	return predicted
}

// gain adds a row to the fit, and returns how far each weight moves for each unit of that row's error.
func (p *predictor) gain(x *vector) (gain vector) {
	var direction vector
	for i := range direction {
		direction[i] = p.inverse[i].dot(x)
	}
	scale := 1 / (1 + direction.dot(x))
	for i := range direction {
		gain[i] = direction[i] * scale
		for j := range direction {
			p.inverse[i][j] -= gain[i] * direction[j]
		}
	}
	return gain
}
