package classify

import (
	"context"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

// Checkpointer judges single generations inside a turn. A Classifier may also be one.
type Checkpointer interface {
	Checkpoint(ctx context.Context, view View) (Reading, error)
}

// View is what is known before a generation. It never holds private reasoning.
// A Service redacts and cuts it before sending it.
type View struct {
	Kind step.Kind
	// Prompt is what started the turn or the seat's work, and Input what is new with this request.
	Prompt string
	Input  []string
	// Replies are the turn's latest public replies, and Calls its last six tool calls. Both are oldest first.
	Replies []string
	Calls   []step.Tool
	// NewCalls counts the calls at the end of Calls whose results are new, and NewFailures those that failed.
	NewCalls, NewFailures int
	// Generation counts the turn's earlier requests, and Window the conversation's compactions.
	Generation, Window int
	// Recent is the usage of the loop's last few replies, oldest first. Some clients report no Reasoning.
	Recent []step.Usage
	// Offered lists the levels to choose from, lowest first. Turn is the level that the turn started at.
	Offered []level.Level
	Turn    level.Level
	// Current is the level of the turn's last reading that met the bar, else Turn.
	Current level.Level
	// Bar is the confidence that an answer needs in order to count.
	Bar float64
}

// Leases are the numbers of generations that a reading can last, counting the first.
var Leases = []int{1, 2, 5, 10}

// Reading answers a checkpoint's two questions. A confidence is (p - 1/n) / (1 - 1/n), where p is the
// probability of the likeliest of n options.
type Reading struct {
	Classifier      string      `json:"classifier"`
	Version         string      `json:"version"`
	Level           level.Level `json:"level"`
	LevelConfidence float64     `json:"level_confidence"`
	Lease           int         `json:"lease"`
	LeaseConfidence float64     `json:"lease_confidence"`
	Call            Call        `json:"call,omitzero"`
}

// Confidence scales the probability of the likeliest of n options so that chance is 0 and certainty 1.
func Confidence(likeliest float64, n int) float64 {
	if n < 2 {
		return 1
	}
	chance := 1 / float64(n)
	return max(0, (likeliest-chance)/(1-chance))
}
