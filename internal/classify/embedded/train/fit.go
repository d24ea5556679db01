package train

import (
	"math"

	"effort/internal/classify/embedded/feature"
	"effort/internal/classify/embedded/model"
)

// minTexts keeps out whatever only one text holds, such as a name.
const minTexts = 2

var (
	iterations = 60
	// exampleWeight is what a written example counts for, against a turn of a small owner.
	exampleWeight = 2.0

	// The prior's standard deviation for the weights of each group of features.
	namedSpread   = 0.1
	wordSpread    = 0.9
	letterSpread  = 0.5
	contextSpread = 0.5
	// trendSpread widens the prior along "more effort, less effort", since the levels are ordered.
	trendSpread = 1.5
	bendSpread  = 0.8
	zigSpread   = 0.3
)

// contrasts are the three ways in which four logits can differ: a trend, a bend and a zigzag.
// Weights are fitted in this basis, so that each can have a prior of its own.
func contrasts() [3]model.Scores {
	t, b, z := trendSpread/math.Sqrt(5), bendSpread, zigSpread/math.Sqrt(5)
	return [3]model.Scores{{-3 * t, -t, t, 3 * t}, {b, -b, -b, b}, {-z, 3 * z, -3 * z, z}}
}

func logits(basis *[3]model.Scores, a, b, c float64) (s model.Scores) {
	for k := range s {
		s[k] = a*basis[0][k] + b*basis[1][k] + c*basis[2][k]
	}
	return s
}

// column is a feature that enough samples hold.
type column struct {
	index  int
	spread float64
}

// compact drops rare features and scales the rest by their prior, which makes the penalty a plain sum of squares.
func compact(samples []*Sample) (columns []column, rows [][]feature.Feature) {
	texts := make([]int, feature.Size)
	for _, s := range samples {
		for _, f := range s.features {
			texts[f.Index]++
		}
	}
	position := make([]uint32, feature.Size)
	for index, n := range texts {
		if n >= minTexts {
			position[index] = uint32(len(columns))
			columns = append(columns, column{index, spread(index, float64(n)/float64(len(samples)))})
		}
	}
	for _, s := range samples {
		row := make([]feature.Feature, 0, len(s.features))
		for _, f := range s.features {
			if at := position[f.Index]; texts[f.Index] >= minTexts {
				row = append(row, feature.Feature{Index: at, Value: f.Value * float32(columns[at].spread)})
			}
		}
		rows = append(rows, row)
	}
	return columns, rows
}

// spread folds inverse document frequency into the prior, so that scoring needs no table of it.
func spread(index int, share float64) float64 {
	rarity := (1 - math.Log(share)) / 5
	switch {
	case index < feature.WordsStart:
		return namedSpread
	case index < feature.LettersStart:
		return wordSpread * rarity
	case index < feature.ContextStart:
		return letterSpread * rarity
	default:
		return contextSpread * rarity
	}
}

// fit trains a four-class logistic regression, and returns one row of weights for each feature.
func fit(samples []*Sample) []model.Scores {
	columns, rows := compact(samples)
	weights := sampleWeights(samples)
	for i, s := range samples {
		if s.Owner == "" {
			weights[i] = exampleWeight
		} else {
			weights[i] = math.Sqrt(weights[i])
		}
	}
	basis := contrasts()
	x := minimise(func(x, gradient []float64) float64 {
		copy(gradient, x)
		loss := dot(x, x) / 2
		for i, row := range rows {
			var a, b, c float64
			for _, f := range row {
				w, v := x[3*f.Index:][:3], float64(f.Value)
				a, b, c = a+w[0]*v, b+w[1]*v, c+w[2]*v
			}
			p := logits(&basis, a, b, c).Softmax()
			loss -= weights[i] * math.Log(p[samples[i].class()])
			p[samples[i].class()]--
			a, b, c = dot(p[:], basis[0][:]), dot(p[:], basis[1][:]), dot(p[:], basis[2][:])
			for _, f := range row {
				g, v := gradient[3*f.Index:][:3], weights[i]*float64(f.Value)
				g[0], g[1], g[2] = g[0]+a*v, g[1]+b*v, g[2]+c*v
			}
		}
		return loss
	}, 3*len(columns), iterations)

	fitted := make([]model.Scores, feature.Size)
	for at, c := range columns {
		fitted[c.index] = logits(&basis, x[3*at]*c.spread, x[3*at+1]*c.spread, x[3*at+2]*c.spread)
	}
	return fitted
}
