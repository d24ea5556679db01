// Package systemone asks a server that speaks TypeSafe's System One protocol. Client is the protocol, and
// Classifier the router's questions on top of it.
package systemone

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"

	"effort/internal/classify"
)

// What hosted Jev, OpenRouter, Ollama, vLLM and llama.cpp all accept.
const (
	MaxQuestions = 64
	MaxOptions   = 24
	MaxBodyBytes = 64 << 10
)

// sumTolerance is how far from 1 a choice's probabilities may add up.
const sumTolerance = 0.05

// Request is one call. State is any value that encodes as a JSON object or string, already redacted.
type Request struct {
	State     any
	Questions []Question
}

// Question is a choice among its options or, with none, a yes-or-no statement.
type Question struct {
	// ID holds letters, digits and underscores. The model never sees it.
	ID           string
	Instructions string
	// Options are sent in this order, since some servers letter them as they come.
	Options []Option
}

// Option is one answer to a choice. The model sees its name too.
type Option struct{ Name, Description string }

// object is a JSON object that keeps its members' order.
type object []member

type member struct {
	name  string
	value any
}

func (o object) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for i, m := range o {
		name, _ := encode(m.name) // a string always encodes
		value, err := encode(m.value)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(append(text, name...), ':'), value...)
	}
	return append(text, '}'), nil
}

// encode leaves <, > and & alone, which are common in code and six bytes each when escaped.
func encode(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

func wireQuestions(questions []Question) object {
	var all object
	for _, q := range questions {
		question := object{{"type", "noul"}, {"instructions", q.Instructions}}
		if len(q.Options) > 0 {
			var criteria object
			for _, option := range q.Options {
				criteria = append(criteria, member{option.Name, option.Description})
			}
			question = object{{"type", "choice"}, {"instructions", q.Instructions}, {"criteria", criteria}}
		}
		all = append(all, member{q.ID, question})
	}
	return all
}

// Reply is a server's answers to one request.
type Reply struct {
	// Model is the version that answered.
	Model       string
	InputTokens int
	// Cost is in dollars. It is zero when the server names none and its price is not known.
	Cost float64

	answers map[string]json.RawMessage
}

// Distribution holds a probability for each option of a question, in the options' order.
type Distribution []float64

// Likeliest returns the index of the likeliest option.
func (d Distribution) Likeliest() int { return slices.Index(d, slices.Max(d)) }

// Confidence is computed here because each server means something else by its own field of that name.
func (d Distribution) Confidence() float64 { return classify.Confidence(slices.Max(d), len(d)) }

// Choice returns the answer to a choice, scaled to add up to 1. It reports false when the probabilities are
// missing or do not add up.
func (r Reply) Choice(q Question) (Distribution, bool) {
	var answer struct{ Probabilities map[string]float64 }
	if json.Unmarshal(r.answers[q.ID], &answer) != nil {
		return nil, false
	}
	distribution, sum := make(Distribution, len(q.Options)), 0.0
	for i, option := range q.Options {
		p := answer.Probabilities[option.Name]
		if p < 0 {
			return nil, false
		}
		distribution[i], sum = p, sum+p
	}
	if math.Abs(sum-1) > sumTolerance {
		return nil, false
	}
	for i := range distribution {
		distribution[i] /= sum
	}
	return distribution, true
}

// Yes returns the probability that a statement is true. It reports false when there is none.
func (r Reply) Yes(q Question) (float64, bool) {
	var answer struct{ Noul *float64 }
	if json.Unmarshal(r.answers[q.ID], &answer) != nil || answer.Noul == nil || *answer.Noul < 0 || *answer.Noul > 1 {
		return 0, false
	}
	return *answer.Noul, true
}
