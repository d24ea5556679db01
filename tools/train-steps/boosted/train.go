package boosted

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"effort/internal/classify"
	"effort/internal/classify/embedded/stepmodel"
	"effort/internal/router/policy"
)

// ownerCap is the most steps that one owner counts for in training.
const ownerCap = 4000

// Report holds figures from leaving out one owner at a time. Every step counts once.
type Report struct {
	Steps      int     `json:"steps"`
	Owners     int     `json:"owners"`
	HeavyShare float64 `json:"heavy_share"`
	AUC        float64 `json:"auc"`
	// ByTokens scores the same predictions against other lines between light and heavy.
	ByTokens map[int]float64    `json:"auc_by_tokens"`
	ByClient map[string]float64 `json:"auc_by_client"`
	ByOwner  map[string]float64 `json:"auc_by_owner"`
	// SurelyLight is the share of steps called light at the default bar, and HeavyAmongThem how many were not.
	SurelyLight    float64 `json:"surely_light"`
	HeavyAmongThem float64 `json:"heavy_among_them"`
}

// prediction is what a forest that never saw a step's owner says of the step.
type prediction struct {
	Sample
	heavy float64
}

// Train fits a forest to all the samples, and cross-validates it by owner.
func Train(samples []Sample) (stepmodel.Forest, Report, error) {
	owners := slices.Sorted(maps.Keys(stepsByOwner(samples)))
	if len(owners) < 2 {
		return nil, Report{}, errors.New("cannot validate by owner: use transcripts of two owners or more")
	}
	var held []prediction
	for _, owner := range owners {
		forest := fit(slices.DeleteFunc(slices.Clone(samples), func(s Sample) bool { return s.Owner == owner }))
		for _, sample := range samples {
			if sample.Owner == owner {
				held = append(held, prediction{sample, forest.Heavy(sample.Features)})
			}
		}
	}
	report := measure(held)
	report.Owners = len(owners)
	return fit(samples), report, nil
}

func measure(held []prediction) Report {
	report := Report{
		Steps: len(held), AUC: auc(held, stepmodel.HeavyTokens),
		ByTokens: map[int]float64{100: auc(held, 100), 500: auc(held, 500)},
		ByClient: aucBy(held, func(p prediction) string { return p.Client }),
		ByOwner:  aucBy(held, func(p prediction) string { return p.Owner }),
	}
	var heavy, light, wronglyLight float64
	for _, p := range held {
		isHeavy := p.Reasoning >= stepmodel.HeavyTokens
		if isHeavy {
			heavy++
		}
		if classify.Confidence(1-p.heavy, 2) >= policy.DefaultConfidence {
			if light++; isHeavy {
				wronglyLight++
			}
		}
	}
	steps := float64(len(held))
	report.HeavyShare, report.SurelyLight, report.HeavyAmongThem = heavy/steps, light/steps, wronglyLight/max(1, light)
	return report
}

// aucBy scores each group by itself. One with no heavy step, or no light one, is left out.
func aucBy(held []prediction, name func(prediction) string) map[string]float64 {
	groups := map[string][]prediction{}
	for _, p := range held {
		groups[name(p)] = append(groups[name(p)], p)
	}
	scores := map[string]float64{}
	for name, group := range groups {
		if score := auc(group, stepmodel.HeavyTokens); score > 0 {
			scores[name] = score
		}
	}
	return scores
}

// auc is the chance that a heavy step is ranked above a light one. A tie counts against the model.
func auc(held []prediction, heavyTokens int) float64 {
	ranked := slices.SortedFunc(slices.Values(held), func(a, b prediction) int {
		return cmp.Or(cmp.Compare(a.heavy, b.heavy), cmp.Compare(b.Reasoning, a.Reasoning))
	})
	var light, heavy, ordered float64
	for _, p := range ranked {
		if p.Reasoning < heavyTokens {
			light++
		} else {
			heavy, ordered = heavy+1, ordered+light
		}
	}
	return ordered / max(1, light*heavy)
}

func stepsByOwner(samples []Sample) map[string]int {
	steps := map[string]int{}
	for _, sample := range samples {
		steps[sample.Owner]++
	}
	return steps
}

func ownerWeights(samples []Sample) []float64 {
	steps, weights := stepsByOwner(samples), make([]float64, len(samples))
	for i, sample := range samples {
		weights[i] = min(1, ownerCap/float64(steps[sample.Owner]))
	}
	return weights
}
