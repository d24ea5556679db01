// Package embedded is the classifier that ships inside the program. It needs no key, file or network.
// A small multilingual transformer reads a turn's meaning, and a linear model adds what its words and shape say.
package embedded

import (
	"context"
	_ "embed"

	"effort/internal/classify"
	"effort/internal/classify/embedded/model"
)

// Name is what this classifier's verdicts are signed with.
const Name = "embedded"

//go:embed weights.bin
var weights []byte

// Classifier judges prompts with the shipped weights. It is safe for concurrent use.
type Classifier struct {
	model model.Model
}

// New returns the classifier. The encoder is loaded with the first prompt.
func New() *Classifier { return &Classifier{model: weights} }

// Model returns the shipped weights, which must not be changed.
func (c *Classifier) Model() model.Model { return c.model }

// Classify implements classify.Classifier. It never fails.
func (c *Classifier) Classify(_ context.Context, in classify.Input) (classify.Verdict, error) {
	r := read(in)
	verdict := classify.Verdict{
		Classifier:   Name,
		Version:      c.model.Version(),
		Effort:       c.model.Score(r.features).Probabilities(),
		Threshold:    c.model.Threshold(),
		Sufficient:   sufficient(r),
		Unfamiliar:   r.unfamiliar,
		Irreversible: r.irreversible > 0.5,
	}
	verdict.Continues = continues(r, verdict.Level(0))
	verdict.Why = why(r, verdict)
	if r.unfamiliar {
		verdict.Sufficient = no
	}
	return verdict, nil
}
