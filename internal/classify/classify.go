// Package classify defines what the router asks about a prompt, and the answer that it gets.
package classify

import (
	"context"

	"effort/internal/router/level"
)

// Classifier judges prompts. Implementations are safe for concurrent use.
type Classifier interface {
	Classify(ctx context.Context, in Input) (Verdict, error)
}

// Input is a typed prompt and the exchange before it.
type Input struct {
	Prompt         string `json:"prompt"`
	PreviousPrompt string `json:"previous_prompt"`
	PreviousAnswer string `json:"previous_answer"`
	// Background is gathered only for a BackgroundReader.
	Background Background `json:"-"`
}

// Verdict is a classifier's answer. It holds none of the prompt's text.
type Verdict struct {
	// Classifier names who answered, such as "embedded".
	Classifier string `json:"classifier"`
	// Version identifies the weights or the questions. Scores of different versions are never pooled.
	Version string `json:"version"`
	// Effort is the level that the prompt needs.
	Effort Probabilities `json:"probabilities"`
	// Work is how hard the work is to understand. It is zero when Effort already includes that.
	Work Probabilities `json:"work,omitzero"`
	// Threshold is the classifier's own bar for the cumulative probability of a pick.
	Threshold float64 `json:"threshold"`
	// Sufficient is the probability that the context is enough to judge the prompt.
	Sufficient float64 `json:"sufficient"`
	// Continues is the probability that the prompt carries on the last task.
	Continues float64 `json:"continues"`
	// Unfamiliar marks a prompt unlike anything that the classifier knows. Its probabilities mean nothing.
	Unfamiliar bool `json:"unfamiliar,omitempty"`
	// Irreversible marks a request for something that is hard to undo, such as dropping data.
	Irreversible bool `json:"irreversible,omitempty"`
	// Why says in a few plain words what the prompt looked like, such as "a chore on the working tree".
	Why string `json:"why,omitempty"`
	// Call describes the request to a Service. It is zero for a classifier inside the binary.
	Call Call `json:"call,omitzero"`
}

// Level returns the higher of the picks for effort and for work.
// A threshold of zero stands for the classifier's own.
func (v Verdict) Level(threshold float64) level.Level {
	if threshold == 0 {
		threshold = v.Threshold
	}
	return max(v.Effort.Pick(threshold), v.Work.Pick(threshold))
}

// Probabilities is a distribution over the four levels that a classifier can pick.
type Probabilities struct {
	Low    float64 `json:"low"`
	Medium float64 `json:"medium"`
	High   float64 `json:"high"`
	XHigh  float64 `json:"xhigh"`
}

// Pick adds the probabilities from low upward and returns the level at which they meet the threshold.
// The zero value picks nothing.
func (p Probabilities) Pick(threshold float64) level.Level {
	switch {
	case p == Probabilities{}:
		return level.Unset
	case p.Low >= threshold:
		return level.Low
	case p.Low+p.Medium >= threshold:
		return level.Medium
	case p.Low+p.Medium+p.High >= threshold:
		return level.High
	default:
		return level.XHigh
	}
}
