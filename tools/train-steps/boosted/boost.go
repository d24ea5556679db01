package boosted

import (
	"math"
	"slices"

	"effort/internal/classify/embedded/stepmodel"
)

const (
	trees        = 150
	learningRate = 0.07
	// shrinkage is added to each leaf's curvature, so that a leaf with few samples stays near zero.
	shrinkage = 30
	bins      = 32
	// Each tree sees every second feature, and which ones shifts from tree to tree.
	featureStride = 2
)

// column is one feature's values, each replaced by the index of the first bound that it does not exceed.
type column struct {
	bounds []float32
	bins   []uint8
}

func newColumn(samples []Sample, feature int) column {
	sorted := make([]float32, len(samples))
	for i, sample := range samples {
		sorted[i] = sample.Features[feature]
	}
	slices.Sort(sorted)
	var c column
	for i := 1; i < bins; i++ {
		c.bounds = append(c.bounds, sorted[i*len(sorted)/bins])
	}
	c.bounds, c.bins = slices.Compact(c.bounds), make([]uint8, len(samples))
	for i, sample := range samples {
		bin, _ := slices.BinarySearch(c.bounds, sample.Features[feature])
		c.bins[i] = uint8(bin)
	}
	return c
}

// slope is the first and second derivative of the log loss, for one sample or summed over several.
type slope struct{ gradient, curvature float64 }

func (s *slope) add(other slope) {
	s.gradient, s.curvature = s.gradient+other.gradient, s.curvature+other.curvature
}

func (s slope) gain() float64 { return s.gradient * s.gradient / (s.curvature + shrinkage) }

// fit grows a forest by gradient boosting. It has no random or parallel step, so its result is repeatable.
func fit(samples []Sample) stepmodel.Forest {
	columns := make([]column, len(samples[0].Features))
	for feature := range columns {
		columns[feature] = newColumn(samples, feature)
	}
	weights := ownerWeights(samples)
	logits, slopes := make([]float64, len(samples)), make([]slope, len(samples))
	forest := make(stepmodel.Forest, trees)
	for t := range forest {
		for i, sample := range samples {
			p, heavy := 1/(1+math.Exp(-logits[i])), 0.0
			if sample.Reasoning >= stepmodel.HeavyTokens {
				heavy = 1
			}
			slopes[i] = slope{weights[i] * (p - heavy), weights[i] * p * (1 - p)}
		}
		forest[t] = grow(columns, slopes, t)
		for i, sample := range samples {
			logits[i] += float64(forest[t].Value(sample.Features))
		}
	}
	return forest
}

// grow builds the nth tree, one level at a time.
func grow(columns []column, slopes []slope, n int) stepmodel.Tree {
	var tree stepmodel.Tree
	nodes := make([]int, len(slopes))
	for depth := range stepmodel.Depth {
		first, width := 1<<depth-1, 1<<depth
		best := make([]candidate, width)
		for feature, c := range columns {
			if (feature+feature/(n%7+1)+n)%featureStride != 0 {
				continue
			}
			histograms := make([][bins]slope, width)
			for i, s := range slopes {
				histograms[nodes[i]-first][c.bins[i]].add(s)
			}
			for node := range histograms {
				best[node].consider(histograms[node][:len(c.bounds)+1], feature)
			}
		}
		for node, chosen := range best {
			tree.Splits[first+node] = stepmodel.Split{Feature: uint8(chosen.feature), Bound: columns[chosen.feature].bounds[chosen.bin]}
		}
		for i, node := range nodes {
			chosen := best[node-first]
			if nodes[i] = 2*node + 1; int(columns[chosen.feature].bins[i]) > chosen.bin {
				nodes[i]++
			}
		}
	}
	var leaves [stepmodel.Leaves]slope
	for i, s := range slopes {
		leaves[nodes[i]-len(tree.Splits)].add(s)
	}
	for leaf, s := range leaves {
		tree.Values[leaf] = float32(-learningRate * s.gradient / (s.curvature + shrinkage))
	}
	return tree
}

// candidate is the best split found so far for a node.
type candidate struct {
	feature, bin int
	gain         float64
}

func (c *candidate) consider(histogram []slope, feature int) {
	var whole, left slope
	for _, s := range histogram {
		whole.add(s)
	}
	for bin, s := range histogram[:len(histogram)-1] {
		left.add(s)
		right := slope{whole.gradient - left.gradient, whole.curvature - left.curvature}
		if gain := left.gain() + right.gain() - whole.gain(); gain > c.gain {
			*c = candidate{feature, bin, gain}
		}
	}
}
