// Package model is the classifier that asks a small language model of the user's choice for the level.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/support/redact"
)

const (
	// Name is the classifier's name in the settings and in records.
	Name = "model"
	// DefaultTimeout bounds the wait for the model.
	DefaultTimeout = 2 * time.Second

	maxModelName = 80
)

// Asker carries a question to a model. It is safe for concurrent use.
type Asker interface {
	// Ask makes one attempt, for as long as the context allows. It fails with a *classify.Failure or the context's error.
	Ask(ctx context.Context, q Question) (Reply, error)
	// Check reports what is wrong with the setup, if anything, and sends nothing.
	Check() *classify.Failure
	// Name tells one model and place from another, and holds no credential.
	Name() string
	// Request returns where Ask would send a question, and what.
	Request(q Question) (address string, body []byte)
}

// Reply is what a model said.
type Reply struct {
	Text string `json:"text"`
	// Model is the version that answered.
	Model string     `json:"model"`
	Usage step.Usage `json:"usage"`
}

// Classifier implements classify.Service.
type Classifier struct {
	Asker Asker
	// Embedded answers all but the level, such as whether the context suffices.
	Embedded classify.Classifier
	// Price returns the dollars that a reply cost.
	Price func(model string, usage step.Usage) float64
	// Wait bounds the wait for the model. Zero means DefaultTimeout.
	Wait time.Duration
}

// Name implements classify.Service.
func (c *Classifier) Name() string { return c.Asker.Name() }

// Check implements classify.Service.
func (c *Classifier) Check() *classify.Failure { return c.Asker.Check() }

// Timeout implements classify.Service.
func (c *Classifier) Timeout() time.Duration { return cmp.Or(c.Wait, DefaultTimeout) }

// Classify implements classify.Classifier. A model names one level, so that level gets all of the probability.
func (c *Classifier) Classify(ctx context.Context, in classify.Input) (classify.Verdict, error) {
	started := time.Now()
	reply, err := c.ask(ctx, NewQuestion(in))
	if err != nil {
		return classify.Verdict{}, err
	}
	call := classify.Call{
		Model: redact.Excerpt(reply.Model, maxModelName), LatencyMS: float64(time.Since(started).Microseconds()) / 1000,
		InputTokens: reply.Usage.Prompt(), Cost: max(0, c.Price(reply.Model, reply.Usage)),
	}
	named := readLevel(reply.Text)
	if named == level.Unset {
		failure := failuref("bad answer", "The classifier's model did not answer with a level. "+
			"Set classifier_model to one that follows instructions and answers without thinking first.")
		failure.Cost = call.Cost
		return classify.Verdict{}, failure
	}
	verdict, err := c.Embedded.Classify(context.WithoutCancel(ctx), in)
	if err != nil {
		return classify.Verdict{}, fmt.Errorf("judge the context: %w", err)
	}
	verdict.Classifier, verdict.Version, verdict.Call = Name, version(), call
	verdict.Effort, verdict.Work, verdict.Threshold = answers[named].effort, classify.Probabilities{}, 0.5
	verdict.Why, verdict.Unfamiliar = answers[named].why, false
	return verdict, nil
}

func (c *Classifier) ask(ctx context.Context, q Question) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout())
	defer cancel()
	reply, err := c.Asker.Ask(ctx, q)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return reply, timedOut()
	case errors.Is(err, context.Canceled):
		return reply, setupFailuref("cancelled", "The question to the classifier was cancelled. Ask again.")
	default:
		return reply, err
	}
}

var answers = map[level.Level]struct {
	effort classify.Probabilities
	why    string
}{
	level.Low:    {classify.Probabilities{Low: 1}, "your classifier's model finds it rote or fully dictated"},
	level.Medium: {classify.Probabilities{Medium: 1}, "your classifier's model finds it ordinary and bounded"},
	level.High:   {classify.Probabilities{High: 1}, "your classifier's model finds it wide or uncertain"},
	level.XHigh:  {classify.Probabilities{XHigh: 1}, "your classifier's model finds it open or unforgiving"},
}

// No failure quotes a reply, which can echo the prompt or the key.
func failuref(brief, format string, args ...any) *classify.Failure {
	return &classify.Failure{Brief: brief, Advice: fmt.Sprintf(format, args...)}
}

// setupFailuref is for a mistake that stops a request from being made.
func setupFailuref(brief, format string, args ...any) *classify.Failure {
	failure := failuref(brief, format, args...)
	failure.Local = true
	return failure
}

func timedOut() *classify.Failure {
	return failuref("timeout", "The classifier's model did not answer in time. Choose a faster one, or raise classifier_timeout.")
}

func refused(status int) *classify.Failure {
	brief := fmt.Sprintf("http %d", status)
	switch {
	case status >= 300 && status < 400:
		return failuref("redirect", "The classifier's host answered with a redirect, which is never followed. Set classifier_url to the final address.")
	case status == 429:
		return failuref(brief, "The classifier's model is at a rate or usage limit (%s). It will be asked again.", brief)
	case status >= 500:
		return failuref(brief, "The classifier's model is failing (%s). It will be asked again; `effort status` shows how it fares.", brief)
	default:
		return failuref(brief, "The question to the classifier's model was refused (%s). Check classifier_model, and classifier_url if you set one.", brief)
	}
}
