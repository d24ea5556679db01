package eval

import (
	"fmt"
	"math"
	"slices"

	"effort/internal/classify"
	"effort/internal/classify/embedded"
	"effort/internal/classify/embedded/feature"
	"effort/internal/classify/embedded/model"
	"effort/internal/router/level"
)

const (
	// MinTuningLabels is the fewest labels from which a gain can be told from luck.
	MinTuningLabels = 30
	folds           = 5
	// priorSpread is how far a weight may be expected to move, which keeps a few labels from undoing the training.
	priorSpread = 0.5
	epochs      = 60
	stepSize    = 0.1
	// margin is how many standard errors the gain in log loss must reach.
	margin = 1.64
)

// Tuning compares the shipped model with an adapted one, each time on labels that the adaptation did not see.
type Tuning struct {
	Labels        int     `json:"labels"`
	Shipped       Row     `json:"shipped"`
	Tuned         Row     `json:"tuned"`
	ShippedLoss   float64 `json:"shipped_log_loss"`
	TunedLoss     float64 `json:"tuned_log_loss"`
	StandardError float64 `json:"standard_error"`
	// Better says that the adapted model matches more labels, and that its loss is lower beyond chance.
	Better bool `json:"better"`
}

type example struct {
	features []feature.Feature
	shipped  model.Scores
	label    level.Level
	fold     int
}

// adjustment is what to add to each feature's weights.
type adjustment map[uint32]model.Scores

// Tune adapts a model to the cases. The adapted model is nil unless it did better on labels held back.
func Tune(shipped model.Model, cases Set) (model.Model, Tuning, error) {
	examples := prepare(shipped, cases)
	if len(examples) < MinTuningLabels {
		return nil, Tuning{}, fmt.Errorf("tuning takes %d labelled turns with their text, and there are %d", MinTuningLabels, len(examples))
	}
	var before, after []judged
	var gains []float64
	tuning := Tuning{Labels: len(examples)}
	for fold := range folds {
		learned := fit(slices.DeleteFunc(slices.Clone(examples), func(e example) bool { return e.fold == fold }))
		for _, e := range examples {
			if e.fold != fold {
				continue
			}
			tuned := learned.apply(e)
			before, after = append(before, e.judged(e.shipped)), append(after, e.judged(tuned))
			tuning.ShippedLoss += e.loss(e.shipped) / float64(len(examples))
			tuning.TunedLoss += e.loss(tuned) / float64(len(examples))
			gains = append(gains, e.loss(e.shipped)-e.loss(tuned))
		}
	}
	pick, gain := pickAt(shipped.Threshold()), tuning.ShippedLoss-tuning.TunedLoss
	tuning.Shipped, tuning.Tuned = measure("shipped", before, pick), measure("tuned", after, pick)
	for _, each := range gains {
		tuning.StandardError += (each - gain) * (each - gain) / float64(len(gains)*(len(gains)-1))
	}
	tuning.StandardError = math.Sqrt(tuning.StandardError)
	tuning.Better = tuning.Tuned.Exact > tuning.Shipped.Exact && gain > margin*tuning.StandardError
	if !tuning.Better {
		return nil, tuning, nil
	}
	return shipped.Adjusted(fit(examples)), tuning, nil
}

// prepare keeps each conversation in one fold, since its turns share their words. With too few conversations
// for that, it folds by turn.
func prepare(shipped model.Model, cases Set) (examples []example) {
	conversations := map[string]int{}
	for _, c := range cases {
		if _, seen := conversations[c.Conversation]; !seen {
			conversations[c.Conversation] = len(conversations)
		}
	}
	for i, c := range cases {
		features, familiar := embedded.Features(c.Input)
		if !familiar {
			continue
		}
		e := example{features: features, label: c.Label(), fold: i % folds}
		if len(conversations) >= folds {
			e.fold = conversations[c.Conversation] % folds
		}
		e.shipped = shipped.Score(e.features)
		examples = append(examples, e)
	}
	return examples
}

func (e example) loss(scores model.Scores) float64 {
	return -math.Log(scores.Softmax()[e.label-level.Low])
}

func (e example) judged(scores model.Scores) judged {
	return judged{classify.Verdict{Effort: scores.Probabilities()}, e.label}
}

func (a adjustment) apply(e example) model.Scores {
	scores := e.shipped
	for _, f := range e.features {
		for k, weight := range a[f.Index] {
			scores[k] += weight * float64(f.Value)
		}
	}
	return scores
}

// fit minimises log loss plus the prior by AdaGrad, over all examples at once so that their order does not matter.
func fit(examples []example) adjustment {
	learned, sumSquares := adjustment{}, adjustment{}
	for range epochs {
		gradient := adjustment{}
		for _, e := range examples {
			residual := learned.apply(e).Softmax()
			residual[e.label-level.Low]--
			for _, f := range e.features {
				sum := gradient[f.Index]
				for k := range sum {
					sum[k] += residual[k] * float64(f.Value)
				}
				gradient[f.Index] = sum
			}
		}
		for index, slope := range gradient {
			weights, squares := learned[index], sumSquares[index]
			for k := range weights {
				slope[k] += weights[k] / (priorSpread * priorSpread)
				squares[k] += slope[k] * slope[k]
				weights[k] -= stepSize * slope[k] / math.Sqrt(1+squares[k])
			}
			learned[index], sumSquares[index] = weights, squares
		}
	}
	return learned
}
