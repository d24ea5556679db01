package systemone

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"effort/internal/classify"
)

// Name is the classifier's name in the settings and in records.
const Name = "systemone"

// The defaults of Options. The budget leaves room for the questions within MaxBodyBytes.
const (
	DefaultTimeout = 5 * time.Second
	MaxBudget      = 60_000
	MinBudget      = 1000
)

const maxSummaries = 64

// Options adjust a Classifier. The zero value is ready.
type Options struct {
	// Timeout bounds the wait for a verdict.
	Timeout time.Duration
	// Budget is the most bytes of state in one request.
	Budget int
	// Single asks with the fullest context alone, in place of the ensemble.
	Single bool
}

// Classifier implements classify.BackgroundReader and classify.Checkpointer.
type Classifier struct {
	// Client serves other questions to the same model too.
	Client *Client

	timeout   time.Duration
	budget    int
	single    bool
	summaries *lru.Cache[string, string]
}

// New returns a classifier that asks through the client.
func New(client *Client, options Options) *Classifier {
	summaries, _ := lru.New[string, string](maxSummaries) // fails only for a size below 1
	return &Classifier{
		Client: client, timeout: cmp.Or(options.Timeout, DefaultTimeout), budget: cmp.Or(options.Budget, MaxBudget),
		single: options.Single, summaries: summaries,
	}
}

// Name implements classify.Service.
func (c *Classifier) Name() string { return c.Client.Model + " at " + c.Client.Endpoint() }

// Check implements classify.Service.
func (c *Classifier) Check() *classify.Failure { return c.Client.Check() }

// Timeout implements classify.Service.
func (c *Classifier) Timeout() time.Duration { return c.timeout }

// Variant is the request for one context of the ensemble.
type Variant struct {
	Context string          `json:"context"`
	Body    json.RawMessage `json:"body"`
}

// Variants returns exactly what Classify would post, the fullest context last. Identical bodies appear once.
func (c *Classifier) Variants(in classify.Input) ([]Variant, error) {
	return c.variants(c.promptState(in))
}

func (c *Classifier) variants(full promptState) ([]Variant, error) {
	history := full
	history.LastTurn = lastTurn{}
	recent := history
	recent.Older = nil
	contexts := []struct {
		name  string
		state promptState
	}{{"recent", recent}, {"history", history}, {"outcome", full}}
	if c.single {
		contexts = contexts[len(contexts)-1:]
	}

	questions := []Question{effortQuestion, workQuestion, contextQuestion, relationQuestion}
	if len(full.allEvidence()) > 0 {
		questions = append(questions, steeringQuestion)
	}
	var variants []Variant
	for _, each := range contexts {
		body, err := c.Client.Body(Request{each.state, questions})
		if err != nil {
			return nil, err
		}
		if len(variants) == 0 || !bytes.Equal(body, variants[len(variants)-1].Body) {
			variants = append(variants, Variant{each.name, body})
		}
	}
	return variants, nil
}

// Classify implements classify.Classifier.
func (c *Classifier) Classify(ctx context.Context, in classify.Input) (classify.Verdict, error) {
	started := time.Now()
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	state := c.promptState(in)
	variants, err := c.variants(state)
	if err != nil {
		return classify.Verdict{}, err
	}
	results := make([]result, len(variants))
	var calls sync.WaitGroup
	for i, variant := range variants {
		calls.Go(func() { results[i] = c.askVariant(ctx, variant) })
	}
	calls.Wait()

	if !slices.ContainsFunc(results, func(r result) bool { return r.err == nil }) {
		return classify.Verdict{}, results[len(results)-1].err
	}
	verdict := c.verdict(state, results)
	verdict.Call.LatencyMS = millisecondsSince(started)
	return verdict, nil
}

// result is what one context gave. Without an error it has a usable effort.
type result struct {
	context string
	reply   Reply
	effort  Distribution
	err     error
}

func (c *Classifier) askVariant(ctx context.Context, variant Variant) result {
	r := result{context: variant.Context}
	if r.reply, r.err = c.Client.post(ctx, variant.Body); r.err != nil {
		return r
	}
	var usable bool
	if r.effort, usable = r.reply.Choice(effortQuestion); !usable {
		r.err = c.Client.badAnswer(unusableProbabilities)
	}
	return r
}

const unusableProbabilities = "has probabilities which are missing or do not add up"

func millisecondsSince(start time.Time) float64 {
	return float64(time.Since(start).Microseconds()) / 1000
}
