package lexical

import (
	"math"
	"slices"
	"testing"

	"effort/internal/classify"
	"effort/internal/skills/roster"
	"effort/internal/testkit/publicdata"
)

// example is the first of a prompt's shortlist, and how much it counts.
type example struct {
	signs         signs
	right, weight float64
}

// examples has two more kinds of prompt with no right skill. The written ones are all short, and alone would teach
// that a long prompt is a good sign.
func examples(samples []sample, turns []classify.Input) (all []example) {
	const withoutItsSkill, realTurn = 0.25, 0.3
	add := func(index *Index, c labelled, weight float64) {
		if matches := index.Rank(c.prompt); Gate(c.prompt) > 0 && len(matches) > 0 {
			all = append(all, example{matches[0].signs, oneIf(slices.Contains(c.right, matches[0].Name)), weight})
		}
	}
	for _, s := range samples {
		index := NewIndex(s.skills)
		for _, c := range s.cases {
			if add(index, c, 1); len(c.right) > 0 {
				others := slices.DeleteFunc(slices.Clone(s.skills), func(skill roster.Skill) bool { return slices.Contains(c.right, skill.Name) })
				add(NewIndex(others), c, withoutItsSkill)
			}
		}
		if !slices.Contains([]string{"academic", "delivery", "finance", "life", "shop", "studio"}, s.name) {
			continue
		}
		for i, turn := range turns {
			if i%2 == 0 && len(turn.Prompt) <= 4000 {
				add(index, labelled{prompt: turn.Prompt}, realTurn)
			}
		}
	}
	return all
}

// regress fits the weights before that of refused, by Newton's method.
func regress(examples []example) signs {
	const ridge, rounds = 0.3, 12
	w := signs{refused: weights[refused], explained: weights[explained]}
	for range rounds {
		// Each row holds the curvature, and in its last column the gradient.
		var rows [refused][refused + 1]float64
		for i := constant + 1; i < refused; i++ {
			rows[i][i], rows[i][refused] = ridge, ridge*w[i]
		}
		for _, e := range examples {
			p := e.signs.under(w)
			for i := range rows {
				for j := range refused {
					rows[i][j] += e.weight * p * (1 - p) * e.signs[i] * e.signs[j]
				}
				rows[i][refused] += e.weight * (p - e.right) * e.signs[i]
			}
		}
		for pivot := range rows {
			for i := range rows {
				factor := oneIf(i != pivot) * rows[i][pivot] / rows[pivot][pivot]
				for j := range rows[i] {
					rows[i][j] -= factor * rows[pivot][j]
				}
			}
		}
		for i, row := range rows {
			w[i] -= row[refused] / row[i]
		}
	}
	return w
}

func TestTheWeightsAreThoseOfTheRegression(t *testing.T) {
	turns := publicdata.Rows[classify.Input](t, "turns.jsonl.xz")
	fitted := regress(examples(readSamples(t, "development"), turns))
	for i := range fitted {
		if math.Abs(fitted[i]-weights[i]) > 0.1 {
			t.Fatalf("the weights should be %.2f, with a new Version", fitted)
		}
	}
}
