package eval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"effort/internal/classify"
	"effort/internal/router/level"
)

// The contexts that every classifier is scored with. A service's own come after them.
const (
	fullContext = "all context"
	promptAlone = "prompt alone"
)

var sweep = []float64{0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95}

// Scores has one Card for each classifier, version and answering model. They are never pooled.
type Scores struct {
	Labelled int    `json:"labelled"`
	Cards    []Card `json:"cards"`
	// Unscored counts the turns with no text and no verdict, and those that the classifier did not answer.
	Unscored int `json:"unscored"`
	// Failure is the classifier's last error.
	Failure string `json:"failure,omitempty"`
}

// Card is how one classifier did.
type Card struct {
	Classifier string  `json:"classifier"`
	Version    string  `json:"version"`
	Model      string  `json:"model,omitempty"`
	Threshold  float64 `json:"threshold"`
	Contexts   []Row   `json:"contexts"`
	Thresholds []Row   `json:"thresholds"`
	Constants  []Row   `json:"constants"`
}

// Row holds shares of the turns, from 0 to 1.
type Row struct {
	Name  string  `json:"name"`
	Turns int     `json:"turns"`
	Exact float64 `json:"exact"`
	// ExactLow and ExactHigh bound a 95% Wilson interval.
	ExactLow    float64 `json:"exact_low"`
	ExactHigh   float64 `json:"exact_high"`
	TooLow      float64 `json:"too_low"`
	TooLowByTwo float64 `json:"too_low_by_two"`
	TooHigh     float64 `json:"too_high"`
}

type judged struct {
	verdict classify.Verdict
	label   level.Level
}

type identity struct{ classifier, version, model string }

// maxFailures in a row end the asking, so that a service which is down does not cost its timeout for every turn.
const maxFailures = 3

// Score asks the classifier about each case. A threshold of zero stands for the classifier's own.
func Score(ctx context.Context, classifier classify.Classifier, cases Set, threshold float64) Scores {
	scores := Scores{Labelled: len(cases), Cards: []Card{}}
	contexts := map[identity]map[string][]judged{}
	note := func(name string, verdict classify.Verdict, label level.Level) {
		id := identity{verdict.Classifier, verdict.Version, verdict.Call.Model}
		if contexts[id] == nil {
			contexts[id] = map[string][]judged{}
		}
		contexts[id][name] = append(contexts[id][name], judged{verdict, label})
	}
	failures := 0
	for _, c := range cases {
		if c.Verdict != nil {
			note(fullContext, *c.Verdict, c.Label())
			continue
		}
		if c.Prompt == "" || failures >= maxFailures {
			scores.Unscored++
			continue
		}
		full, err := classifier.Classify(ctx, c.withHistory())
		if err != nil {
			failures, scores.Failure = failures+1, err.Error()
			scores.Unscored++
			continue
		}
		failures = 0
		note(fullContext, full, c.Label())
		for name, effort := range full.Call.Variants {
			part := full
			part.Effort, part.Work = effort, classify.Probabilities{}
			note(name, part, c.Label())
		}
		if alone, err := classifier.Classify(ctx, classify.Input{Prompt: c.Prompt}); err == nil {
			note(promptAlone, alone, c.Label())
		}
	}
	for id, byName := range contexts {
		if len(byName[fullContext]) > 0 {
			scores.Cards = append(scores.Cards, newCard(id, byName, threshold))
		}
	}
	slices.SortFunc(scores.Cards, func(a, b Card) int {
		return cmp.Or(cmp.Compare(b.Contexts[0].Turns, a.Contexts[0].Turns), cmp.Compare(a.Version+a.Model, b.Version+b.Model))
	})
	return scores
}

func newCard(id identity, contexts map[string][]judged, threshold float64) Card {
	full := contexts[fullContext]
	card := Card{Classifier: id.classifier, Version: id.version, Model: id.model, Threshold: cmp.Or(threshold, full[0].verdict.Threshold)}
	card.Contexts = []Row{measure(fullContext, full, pickAt(threshold))}
	for _, name := range slices.Sorted(maps.Keys(contexts)) {
		if name != fullContext {
			card.Contexts = append(card.Contexts, measure(name, contexts[name], pickAt(threshold)))
		}
	}
	for _, t := range sweep {
		card.Thresholds = append(card.Thresholds, measure(fmt.Sprintf("threshold %.2f", t), full, pickAt(t)))
	}
	for l := level.Low; l <= level.XHigh; l++ {
		card.Constants = append(card.Constants, measure("always "+l.String(), full, func(classify.Verdict) level.Level { return l }))
	}
	return card
}

// pickAt gives the level that "effort pick" would.
func pickAt(threshold float64) func(classify.Verdict) level.Level {
	return func(verdict classify.Verdict) level.Level {
		if verdict.Unfamiliar {
			return level.Medium
		}
		return verdict.Level(threshold)
	}
}

func measure(name string, turns []judged, pick func(classify.Verdict) level.Level) Row {
	share := func(counts func(gap level.Level) bool) float64 {
		n := 0
		for _, turn := range turns {
			if counts(pick(turn.verdict) - turn.label) {
				n++
			}
		}
		return float64(n) / float64(len(turns))
	}
	row := Row{
		Name: name, Turns: len(turns),
		Exact:       share(func(gap level.Level) bool { return gap == 0 }),
		TooLow:      share(func(gap level.Level) bool { return gap < 0 }),
		TooLowByTwo: share(func(gap level.Level) bool { return gap < -1 }),
		TooHigh:     share(func(gap level.Level) bool { return gap > 0 }),
	}
	const z = 1.96
	n, p := float64(len(turns)), row.Exact
	centre, spread := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	row.ExactLow, row.ExactHigh = (centre-spread)/(1+z*z/n), (centre+spread)/(1+z*z/n)
	return row
}
