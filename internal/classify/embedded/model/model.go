// Package model scores feature vectors with trained weights, and defines the weights' file.
package model

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"

	"effort/internal/classify"
	"effort/internal/classify/embedded/feature"
)

// Classes is the number of levels that a model tells apart: low, medium, high and xhigh.
const Classes = 4

// Scores holds one logit for each level. An adjustment to a model is added here, before Probabilities.
type Scores [Classes]float64

// Softmax returns the probability of each level.
func (s Scores) Softmax() Scores {
	Softmax(s[:])
	return s
}

// Softmax turns logits into probabilities, in place.
func Softmax(logits []float64) {
	top, sum := slices.Max(logits), 0.0
	for k := range logits {
		logits[k] = math.Exp(logits[k] - top)
		sum += logits[k]
	}
	for k := range logits {
		logits[k] /= sum
	}
}

// Probabilities is Softmax in the form that a verdict carries.
func (s Scores) Probabilities() classify.Probabilities {
	p := s.Softmax()
	return classify.Probabilities{Low: p[0], Medium: p[1], High: p[2], XHigh: p[3]}
}

// The file is a version, a hash of the encoder that it was trained with, a threshold, and a row of weights for each
// feature. Numbers are little-endian. tools/train/export.py writes it.
const (
	versionSize    = 6
	thresholdStart = 2 * versionSize
	weightsStart   = thresholdStart + 2
	size           = weightsStart + feature.Size*Classes*2

	weightUnit    = 1.0 / 2048
	thresholdUnit = 1000
)

// Model is a weights file. It is read in place, so loading one costs nothing.
type Model []byte

func (m Model) signed() Model {
	copy(m, m.sum())
	return m
}

func (m Model) sum() []byte {
	sum := sha256.Sum256(m[versionSize:])
	return sum[:versionSize]
}

// Intact reports whether a file is whole, and as it was written.
func (m Model) Intact() bool { return len(m) == size && bytes.Equal(m[:versionSize], m.sum()) }

// Adjusted returns a copy, with a version of its own, that has the given amounts added to its weights.
func (m Model) Adjusted(byFeature map[uint32]Scores) Model {
	m = slices.Clone(m)
	for index, amounts := range byFeature {
		for k, amount := range amounts {
			weight := m[weightsStart+(int(index)*Classes+k)*2:]
			appendFixed(weight[:0], fixed(weight)+amount/weightUnit)
		}
	}
	return m.signed()
}

// Version is a short hash of everything else in the file.
func (m Model) Version() string { return hex.EncodeToString(m[:versionSize]) }

// Threshold is the cumulative probability that a pick must reach.
func (m Model) Threshold() float64 {
	return float64(binary.LittleEndian.Uint16(m[thresholdStart:])) / thresholdUnit
}

// Score returns a vector's calibrated logits.
func (m Model) Score(features []feature.Feature) Scores {
	var s Scores
	for _, f := range features {
		row := m[weightsStart+int(f.Index)*Classes*2:][:Classes*2]
		for k := range s {
			s[k] += fixed(row[2*k:]) * weightUnit * float64(f.Value)
		}
	}
	return s
}

func appendFixed(to []byte, value float64) []byte {
	rounded := int16(min(max(math.Round(value), math.MinInt16), math.MaxInt16))
	return binary.LittleEndian.AppendUint16(to, uint16(rounded))
}

func fixed(from []byte) float64 { return float64(int16(binary.LittleEndian.Uint16(from))) }
