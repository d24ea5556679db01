package classify

import (
	"time"

	"effort/internal/router/level"
)

// Service is a classifier outside the process. It can be slow or down.
// It redacts and cuts what it sends, bounds its own wait, and fails with a *Failure.
type Service interface {
	Classifier
	// Name tells one server and model from another, and holds no credential.
	Name() string
	// Timeout is the longest that Classify takes.
	Timeout() time.Duration
	// Check reports what is wrong with the setup, if anything, and sends nothing.
	Check() *Failure
}

// BackgroundReader is a Service that also reads an Input's Background. It can know of a reason to think hard that the
// embedded classifier cannot see, so when it fails, no turn is lowered.
type BackgroundReader interface {
	Service
	// Project names the repository that holds dir. The name is the same through worktrees, links and subfolders.
	Project(dir string) string
}

// Background is what is known beyond the previous exchange.
type Background struct {
	// Older holds up to two exchanges before the previous one, oldest first.
	Older    []Exchange
	LastTurn TurnSummary
	// Task is the one that the previous typed turn worked on. It is zero when there is none.
	Task Task
	// Dir is the client's working directory, for a summary of the repository.
	Dir string
	// Evidence is what this turn has read so far, oldest first.
	Evidence []Evidence
}

// Exchange is a typed prompt and the answer to it.
type Exchange struct {
	Prompt string `json:"prompt"`
	Answer string `json:"answer"`
}

// TurnSummary says how a turn went. It is zero when there was none.
type TurnSummary struct {
	Requests    int
	FailedTools int
	Interrupted bool
}

// Task is a piece of work that can span several turns.
type Task struct {
	Exchange
	Level level.Level `json:"level"`
	// Evidence is tool output, so it is never stored.
	Evidence []Evidence `json:"-"`
}

// Evidence is a file's content or a search's matches.
type Evidence struct {
	Path, Text string
}

// Call is what a record keeps of the requests behind one answer.
type Call struct {
	// Model is the version that answered.
	Model       string  `json:"model"`
	LatencyMS   float64 `json:"latency_ms"`
	InputTokens int     `json:"input_tokens,omitempty"`
	// Cost is in dollars, as the service reported it or else estimated from its list price.
	Cost float64 `json:"cost,omitempty"`
	// Context and Relation are the likeliest answers to those two questions, such as "missing_target" and "new".
	Context  string `json:"context,omitempty"`
	Relation string `json:"relation,omitempty"`
	// Doubt says why the answer cannot authorise a drop, such as a question that the service left out.
	Doubt *Failure `json:"doubt,omitempty"`
	// Evidence lists what was sent of the files read.
	Evidence []EvidenceSize `json:"evidence,omitempty"`
	// Variants holds the effort that each context alone gave, by the context's name.
	Variants map[string]Probabilities `json:"variants,omitempty"`
}

// EvidenceSize stands for a piece of evidence without its text.
type EvidenceSize struct {
	Path  string `json:"path"`
	Chars int    `json:"chars"`
}

// Failure is why a Service gave no answer. It never holds a key or a prompt.
type Failure struct {
	// Brief fits beside a spinner: "timeout", "http 503", "no API key".
	Brief string `json:"brief"`
	// Advice is a sentence or two for the user: what went wrong, and what to do.
	Advice string `json:"advice"`
	// Local says that no request was made, so the failure says nothing of the service's health.
	Local bool `json:"local,omitempty"`
	// Cost is the dollars that an unusable reply was billed.
	Cost float64 `json:"cost,omitempty"`
}

func (f *Failure) Error() string { return f.Advice }
