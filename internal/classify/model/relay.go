package model

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"sync"
	"time"

	"effort/internal/classify"
)

// DefaultClientModel is Claude Code's name for its smallest model.
const DefaultClientModel = "haiku"

// Relay hands questions to the mod inside Claude Code, which asks on the user's own login. The mod can only make
// calls, so it waits in Next, and brings each result to Settle.
type Relay struct {
	errands  chan Errand
	released chan struct{}
	// waiting holds a chan Result by the errand's ID.
	waiting sync.Map
}

// NewRelay returns a relay that nobody listens to yet.
func NewRelay() *Relay { return &Relay{errands: make(chan Errand), released: make(chan struct{}, 1)} }

// Errand is a question for the client to put to a model.
type Errand struct {
	ID    string `json:"id,omitempty"`
	Model string `json:"model"`
	Question
	MaxTokens int   `json:"max_tokens"`
	TimeoutMS int64 `json:"timeout_ms,omitempty"`
}

// Result is what came of an errand.
type Result struct {
	Reply
	// Unanswered is the client's reason for having no text: "api-error", "empty-reply", "aborted", or "refused" for
	// a call that it did not make.
	Unanswered string `json:"unanswered"`
	// Status is that of an API error, and zero if no response came.
	Status int `json:"status"`
}

// Next returns an errand, unless the context ends or Release is called first.
func (r *Relay) Next(ctx context.Context) (errand Errand, found bool) {
	select {
	case errand = <-r.errands:
		return errand, true
	case <-r.released:
	case <-ctx.Done():
	}
	return errand, false
}

// Release ends the wait in Next, or the next one if none has begun.
func (r *Relay) Release() {
	select {
	case r.released <- struct{}{}:
	default:
	}
}

// Settle ends an errand. A result that nobody waits for any more is dropped.
func (r *Relay) Settle(id string, result Result) {
	if waiting, found := r.waiting.LoadAndDelete(id); found {
		waiting.(chan Result) <- result
	}
}

// Client is an Asker for a model of Claude Code's. Its Relay is nil in a process that serves no mod.
type Client struct {
	Relay *Relay
	Model string
}

// Name implements Asker.
func (c Client) Name() string { return c.errand(Question{}).Model + " through Claude Code" }

// Check implements Asker. Only the client can tell whether it has the model.
func (c Client) Check() *classify.Failure { return nil }

func (c Client) errand(q Question) Errand {
	return Errand{Model: cmp.Or(c.Model, DefaultClientModel), Question: q, MaxTokens: thinkingTokens}
}

// Request implements Asker.
func (c Client) Request(q Question) (address string, body []byte) {
	body, _ = json.Marshal(c.errand(q)) // it holds only strings and numbers
	return "", body
}

// Ask implements Asker. The context must have a deadline.
func (c Client) Ask(ctx context.Context, q Question) (Reply, error) {
	if c.Relay == nil {
		return Reply{}, setupFailuref("no classifier_url", "Only the plugin inside Claude Code can ask a model on your login. "+
			"Anywhere else, set classifier_url to a server, such as http://localhost:8080.")
	}
	deadline, _ := ctx.Deadline()
	errand, settled := c.errand(q), make(chan Result, 1)
	errand.ID, errand.TimeoutMS = rand.Text(), max(1, time.Until(deadline).Milliseconds())
	c.Relay.waiting.Store(errand.ID, settled)
	defer c.Relay.waiting.Delete(errand.ID)
	select {
	case c.Relay.errands <- errand:
	case <-ctx.Done():
		return Reply{}, failuref("not asked", "The plugin inside Claude Code did not take the classifier's question. "+
			"If it is from an older release, run `effort install claude`.")
	}
	select {
	case result := <-settled:
		result.Model = cmp.Or(result.Model, errand.Model)
		return result.Reply, result.err()
	case <-ctx.Done():
		return Reply{}, ctx.Err()
	}
}

func (r Result) err() error {
	switch {
	case r.Unanswered == "" || r.Unanswered == "empty-reply":
		return nil
	case r.Unanswered == "aborted":
		return timedOut()
	case r.Unanswered != "api-error":
		return failuref("refused", "Claude Code would not ask the classifier's model. Set classifier_model to one that your organisation allows.")
	case r.Status == 0:
		return failuref("unreachable", "Claude Code could not reach the classifier's model. It will be asked again.")
	default:
		return refused(r.Status)
	}
}
