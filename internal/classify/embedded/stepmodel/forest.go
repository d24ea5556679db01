// Package stepmodel predicts, from what is known before a model call, whether the call will reason at length.
// That is reasoning spent, not reasoning needed: no data runs one step at two levels.
package stepmodel

import (
	"encoding/binary"
	"math"
)

// HeavyTokens is the reasoning from which a step counts as heavy.
const HeavyTokens = 200

// Depth is the number of splits from a tree's root to each of its leaves.
const Depth = 5

// Leaves is also one more than the number of splits.
const Leaves = 1 << Depth

// Tree is a full binary tree. The children of split i are 2i+1, for values up to its bound, and 2i+2.
type Tree struct {
	Splits [Leaves - 1]Split
	Values [Leaves]float32
}

// Split compares one feature with a bound.
type Split struct {
	Feature uint8
	Bound   float32
}

// Forest is a sum of boosted trees. It holds numbers only.
type Forest []Tree

// Heavy returns the probability that a step with these features reasons at length.
func (f Forest) Heavy(features []float32) float64 {
	var logit float64
	for i := range f {
		logit += float64(f[i].Value(features))
	}
	return 1 / (1 + math.Exp(-logit))
}

// Value returns the leaf that the features lead to.
func (t *Tree) Value(features []float32) float32 {
	node := 0
	for range Depth {
		split := t.Splits[node]
		node = 2*node + 1
		if features[split.Feature] > split.Bound {
			node++
		}
	}
	return t.Values[node-len(t.Splits)]
}

// Encode returns the forest's file: its trees' fields in order, little-endian.
func (f Forest) Encode() ([]byte, error) { return binary.Append(nil, binary.LittleEndian, f) }

// Decode reads what Encode wrote.
func Decode(file []byte) (Forest, error) {
	forest := make(Forest, len(file)/binary.Size(Tree{}))
	_, err := binary.Decode(file, binary.LittleEndian, forest)
	return forest, err
}
