// Package embedded is the classifier that ships inside the program. It needs no key, file or network.
package embedded

import (
	"context"
	_ "embed"
	"strings"
	"unicode"

	"effort/internal/classify"
	"effort/internal/classify/embedded/feature"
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

// New returns the classifier. It reads and parses nothing.
func New() *Classifier { return &Classifier{model: weights} }

// Model returns the shipped weights, which must not be changed.
func (c *Classifier) Model() model.Model { return c.model }

// Classify implements classify.Classifier. It never fails.
func (c *Classifier) Classify(_ context.Context, in classify.Input) (classify.Verdict, error) {
	turn := feature.Read(in)
	features := turn.Features()
	verdict := classify.Verdict{
		Classifier: Name,
		Version:    c.model.Version(),
		Effort:     c.model.Score(features).Probabilities(),
		Threshold:  c.model.Threshold(),
		Sufficient: sufficient(turn),
	}
	verdict.Continues = continues(turn, verdict.Level(0))
	onlySigns := len(turn.Prompt) == 0 && strings.ContainsFunc(in.Prompt, isSign)
	if onlySigns || c.model.Language().Unfamiliar(turn.Prompt) {
		verdict.Unfamiliar, verdict.Sufficient = true, no
		verdict.Why = "unlike the prompts that it was trained on"
	} else {
		verdict.Why = c.why(turn, features, verdict.Level(0))
	}
	return verdict, nil
}

func isSign(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) }
