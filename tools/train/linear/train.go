// Package linear fits the embedded classifier's weights and cross-validates them.
// Only the trainer imports it, so the shipped program does not carry the examples.
package linear

import (
	"errors"
	"maps"
	"slices"

	"effort/internal/classify/embedded/model"
)

// ownerCap is the most turns that one owner counts for.
const ownerCap = 200

// Train fits a model to the turns and the written examples.
// Its temperature, its threshold and the report come from leaving out one owner at a time.
func Train(turns []*Sample) (model.Model, Report, error) {
	examples, err := Examples()
	if err != nil {
		return nil, Report{}, err
	}
	if owners := turnsByOwner(turns); len(owners) < 2 || owners[""] > 0 {
		return nil, Report{}, errors.New("cannot validate by owner: give every turn an owner, and use two owners or more")
	}
	all := slices.Concat(turns, examples)
	held := crossValidate(turns, all)
	sharpness := calibrate(held)
	report := measure(held, chooseThreshold(held))
	report.Turns, report.Examples = len(turns), len(examples)

	weights := fit(all)
	for i := range weights {
		weights[i] = scaled(weights[i], sharpness)
	}
	return model.Encode(weights, report.Threshold, fitLanguage(all)), report, nil
}

// prediction is what a model that never saw a turn's owner says of the turn.
type prediction struct {
	*Sample
	weight     float64
	scores     model.Scores
	unfamiliar bool
}

func crossValidate(turns, all []*Sample) []prediction {
	var held []prediction
	weights := sampleWeights(turns)
	for _, owner := range slices.Sorted(maps.Keys(turnsByOwner(turns))) {
		rest := slices.DeleteFunc(slices.Clone(all), func(s *Sample) bool { return s.Owner == owner })
		m := model.Encode(fit(rest), 0, fitLanguage(rest))
		for i, s := range turns {
			if s.Owner == owner {
				held = append(held, prediction{s, weights[i], m.Score(s.features), m.Language().Unfamiliar(s.turn.Prompt)})
			}
		}
	}
	return held
}

func turnsByOwner(samples []*Sample) map[string]int {
	turns := map[string]int{}
	for _, s := range samples {
		turns[s.Owner]++
	}
	return turns
}

// sampleWeights makes each owner count for at most ownerCap turns.
func sampleWeights(samples []*Sample) []float64 {
	turns := turnsByOwner(samples)
	weights := make([]float64, len(samples))
	for i, s := range samples {
		weights[i] = min(1, ownerCap/float64(turns[s.Owner]))
	}
	return weights
}

func scaled(s model.Scores, factor float64) model.Scores {
	for k := range s {
		s[k] *= factor
	}
	return s
}
