package linear

import (
	"math"
	"slices"
	"sort"

	"effort/internal/router/level"
)

// tooLowTarget is the percentage of turns that the threshold lets the picks fall short on.
const tooLowTarget = 18

// Report holds cross-validated figures. Shares are percentages, with each owner capped at 200 turns.
type Report struct {
	Turns     int     `json:"turns"`
	Examples  int     `json:"examples"`
	Threshold float64 `json:"threshold"`
	Exact     float64 `json:"exact"`
	TooLow    float64 `json:"too_low"`
	// TooLowByTwo counts picks two or more levels under the label.
	TooLowByTwo float64 `json:"too_low_by_two"`
	// LowsFound is the share of turns labelled low that were picked low.
	LowsFound float64 `json:"lows_found"`
	// Rash is the share of low picks that are labelled high or above.
	Rash       float64 `json:"rash"`
	Unfamiliar float64 `json:"unfamiliar"`
	// CalibrationError is the mean gap between the likeliest level's probability and how often it is right, in ten bins.
	CalibrationError float64 `json:"calibration_error"`
	LogLoss          float64 `json:"log_loss"`
}

// pick is the level that a user is shown: medium for an unfamiliar prompt.
func (p prediction) pick(threshold float64) level.Level {
	if p.unfamiliar {
		return level.Medium
	}
	return p.scores.Probabilities().Pick(threshold)
}

// share is a weighted percentage.
type share struct{ part, whole float64 }

func (s *share) add(weight float64, counts bool) {
	s.whole += weight
	if counts {
		s.part += weight
	}
}

func (s *share) percent() float64 {
	if s.whole == 0 {
		return 0
	}
	return 100 * s.part / s.whole
}

func measure(held []prediction, threshold float64) Report {
	var exact, tooLow, byTwo, found, rash, unfamiliar share
	for _, p := range held {
		pick := p.pick(threshold)
		exact.add(p.weight, pick == p.Label)
		tooLow.add(p.weight, pick < p.Label)
		byTwo.add(p.weight, pick < p.Label-1)
		unfamiliar.add(p.weight, p.unfamiliar)
		if p.Label == level.Low {
			found.add(p.weight, pick == level.Low)
		}
		if pick == level.Low {
			rash.add(p.weight, p.Label >= level.High)
		}
	}
	return Report{
		Threshold: threshold, Exact: exact.percent(), TooLow: tooLow.percent(), TooLowByTwo: byTwo.percent(),
		LowsFound: found.percent(), Rash: rash.percent(), Unfamiliar: unfamiliar.percent(),
		CalibrationError: calibrationError(held), LogLoss: logLoss(held, 1),
	}
}

// chooseThreshold returns the lowest threshold that meets tooLowTarget.
func chooseThreshold(held []prediction) float64 {
	const steps = 1000
	lowest := sort.Search(steps, func(step int) bool {
		return measure(held, float64(step)/steps).TooLow <= tooLowTarget
	})
	return float64(lowest) / steps
}

// calibrate scales the scores by the factor with the least log loss, and returns that factor.
func calibrate(held []prediction) float64 {
	best, least := 1.0, math.Inf(1)
	for percent := 50; percent <= 150; percent++ {
		factor := float64(percent) / 100
		if loss := logLoss(held, factor); loss < least {
			best, least = factor, loss
		}
	}
	for i := range held {
		held[i].scores = scaled(held[i].scores, best)
	}
	return best
}

func logLoss(held []prediction, factor float64) float64 {
	var loss, total float64
	for _, p := range held {
		loss -= p.weight * math.Log(scaled(p.scores, factor).Softmax()[p.class()])
		total += p.weight
	}
	return loss / total
}

func calibrationError(held []prediction) float64 {
	var gaps [10]float64
	var total, sum float64
	for _, p := range held {
		chances := p.scores.Softmax()
		top := slices.Max(chances[:])
		bin := min(int(top*float64(len(gaps))), len(gaps)-1)
		gaps[bin] += p.weight * top
		if chances[p.class()] == top {
			gaps[bin] -= p.weight
		}
		total += p.weight
	}
	for _, gap := range gaps {
		sum += math.Abs(gap)
	}
	return 100 * sum / total
}
