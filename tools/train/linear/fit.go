package linear

import (
	"math"

	"effort/internal/classify/embedded/feature"
	"effort/internal/classify/embedded/model"
)

// minTexts keeps out whatever only one text holds, such as a name.
const minTexts = 2

const (
	iterations = 60
	// exampleWeight is how many real turns a written example counts for.
	exampleWeight = 2.0

	// The prior's standard deviation for the weights of each group of features.
	namedSpread   = 0.32
	wordSpread    = 0.8
	letterSpread  = 0.6
	contextSpread = 0.6

	// The levels are ordered, so the prior is widest along "more effort, less effort".
	trendSpread = 1.5
	bendSpread  = 0.8
	zigSpread   = 0.3

	// A turn's token use is predicted from the trend, and from a part that says nothing of the level.
	usageFromTrend = 0.6
	usageSpread    = 0.5
)

// A feature has four parameters: three contrasts, and its own part in predicting token use.
const parameters = 4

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

type entry struct {
	column uint32
	value  float32
}

// compact drops rare features and scales the rest by their prior, which makes the penalty a plain sum of squares.
func compact(samples []*Sample) (columns []column, rows [][]entry) {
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
		row := make([]entry, 0, len(s.features))
		for _, f := range s.features {
			if at := position[f.Index]; texts[f.Index] >= minTexts {
				row = append(row, entry{at, f.Value * float32(columns[at].spread)})
			}
		}
		rows = append(rows, row)
	}
	return columns, rows
}

// spread lets rare features weigh more. It folds inverse document frequency into the prior, so that scoring needs no table of it.
func spread(index int, share float64) float64 {
	rarity := (1 - math.Log(share)) / 5
	switch {
	case index < feature.WordsStart:
		return namedSpread * rarity * rarity
	case index < feature.LettersStart:
		return wordSpread * rarity
	case index < feature.ContextStart:
		return letterSpread * rarity
	default:
		return contextSpread * rarity
	}
}

// usage returns the log of each turn's token use, relative to its owner's mean.
func usage(samples []*Sample) []float64 {
	turns, means := turnsByOwner(samples), map[string]float64{}
	used := make([]float64, len(samples))
	for i, s := range samples {
		// The offsets keep tiny turns from counting as huge ratios, and the divisor gives a spread of about one.
		used[i] = (math.Log(s.ReasoningTokens+50) + math.Log(s.OutputTokens+100)) / 2.8
		means[s.Owner] += used[i] / float64(turns[s.Owner])
	}
	for i, s := range samples {
		used[i] -= means[s.Owner]
	}
	return used
}

// problem is a four-class logistic regression. Predicting token use beside the label steadies it,
// since the labels are few and noisy.
type problem struct {
	samples []*Sample
	rows    [][]entry
	usage   []float64
	basis   [3]model.Scores
}

func (p *problem) loss(x, gradient []float64) float64 {
	copy(gradient, x)
	total := dot(x, x) / 2
	for i, row := range p.rows {
		var a, b, c, d float64
		for _, f := range row {
			w, v := x[parameters*f.column:][:parameters], float64(f.value)
			a, b, c, d = a+w[0]*v, b+w[1]*v, c+w[2]*v, d+w[3]*v
		}
		loss, slope := p.sampleLoss(i, a, b, c, d)
		total += loss
		for _, f := range row {
			g, v := gradient[parameters*f.column:][:parameters], float64(f.value)
			g[0], g[1], g[2], g[3] = g[0]+slope[0]*v, g[1]+slope[1]*v, g[2]+slope[2]*v, g[3]+slope[3]*v
		}
	}
	return total
}

func (p *problem) sampleLoss(i int, trend, bend, zigzag, own float64) (loss float64, slope [parameters]float64) {
	sample := p.samples[i]
	weight, miss := exampleWeight, 0.0
	if sample.Owner != "" {
		weight, miss = 1, usageFromTrend*trend+usageSpread*own-p.usage[i]
	}
	chances := logits(&p.basis, trend, bend, zigzag).Softmax()
	loss = weight * (miss*miss/2 - math.Log(chances[sample.class()]))
	chances[sample.class()]--
	for j, contrast := range p.basis {
		slope[j] = weight * dot(chances[:], contrast[:])
	}
	slope[0] += weight * miss * usageFromTrend
	slope[3] = weight * miss * usageSpread
	return loss, slope
}

// fit returns one row of weights for each feature.
func fit(samples []*Sample) []model.Scores {
	columns, rows := compact(samples)
	p := problem{samples: samples, rows: rows, usage: usage(samples), basis: contrasts()}
	x := minimise(p.loss, parameters*len(columns), iterations)
	fitted := make([]model.Scores, feature.Size)
	for at, c := range columns {
		w := x[parameters*at:]
		fitted[c.index] = scaled(logits(&p.basis, w[0], w[1], w[2]), c.spread)
	}
	return fitted
}
