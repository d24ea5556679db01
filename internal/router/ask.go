package router

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"effort/internal/classify"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

// A step's queued prompts and mid-turn messages are judged a few at a time, and only so many of each.
const (
	asksAtOnce = 4
	maxJudged  = 16
)

func previousExchange(st step.Step) classify.Input {
	return classify.Input{PreviousPrompt: st.PreviousPrompt, PreviousAnswer: st.PreviousAnswer}
}

// ask puts each new text of the step to the classifier, against the same history.
// The failure is the prompt's, or else the first of the others'.
func (r *Router) ask(ctx context.Context, settings Settings, st step.Step, history classify.Input) (policy.Answers, *classify.Failure) {
	if !st.HasNewInput() {
		return policy.Answers{}, nil
	}
	queued, messages := st.Queued[:min(len(st.Queued), maxJudged)], st.Messages[:min(len(st.Messages), maxJudged)]
	texts := slices.Concat([]string{st.Text}, queued, messages)
	verdicts, failures := make([]classify.Verdict, len(texts)), make([]*classify.Failure, len(texts))
	asked := false
	var group errgroup.Group
	group.SetLimit(asksAtOnce)
	for i, text := range texts {
		in := history
		if _, in.Prompt = policy.CutLevelCommand(text); strings.TrimSpace(in.Prompt) == "" || i == 0 && !st.StartsTurn() {
			continue
		}
		asked = asked || i == 0
		group.Go(func() error {
			verdicts[i], failures[i] = r.classify(ctx, settings.Classifier, in)
			return nil
		})
	}
	_ = group.Wait() // failures holds the errors

	answers := policy.Answers{Queued: verdicts[1 : 1+len(queued)], Messages: verdicts[1+len(queued):]}
	switch {
	case failures[0] != nil:
		answers.Failure = failures[0].Brief
		answers = r.fallBack(ctx, settings, st, answers)
	case asked:
		answers.Prompt = &verdicts[0]
	}
	if i := slices.IndexFunc(failures, func(f *classify.Failure) bool { return f != nil }); i >= 0 {
		return answers, failures[i]
	}
	return answers, nil
}

// fallBack adds the embedded classifier's verdict on a prompt that a service did not answer.
func (r *Router) fallBack(ctx context.Context, settings Settings, st step.Step, answers policy.Answers) policy.Answers {
	if settings.Fallback == nil || !st.StartsTurn() {
		return answers
	}
	in := previousExchange(st)
	_, in.Prompt = policy.CutLevelCommand(st.Text)
	switch verdict, failure := r.classify(context.WithoutCancel(ctx), settings.Fallback, in); {
	case failure != nil:
	case settings.fallbackDecides():
		answers.Prompt = &verdict
	default:
		answers.Fallback = &verdict
	}
	return answers
}

// fallbackDecides reports whether Fallback's pick stands in whole for a missing answer. Otherwise it can only raise.
func (s Settings) fallbackDecides() bool {
	_, seesMore := s.Classifier.(classify.BackgroundReader)
	return s.Fallback != nil && !seesMore
}

func (r *Router) classify(ctx context.Context, classifier classify.Classifier, in classify.Input) (verdict classify.Verdict, failure *classify.Failure) {
	failure = r.attempt(func() (err error) {
		verdict, err = classifier.Classify(ctx, in)
		return err
	})
	if failure != nil {
		return classify.Verdict{}, failure
	}
	return verdict, nil
}

// attempt runs a call to a classifier. Any error other than its own kind of failure is a fault of ours.
func (r *Router) attempt(call func() error) (failure *classify.Failure) {
	ours := func(err error) {
		r.fault("classify", err)
		failure = &classify.Failure{Brief: "internal error", Advice: "The classifier failed. The log file has the cause.", Local: true}
	}
	defer func() {
		if fault := recover(); fault != nil {
			ours(fmt.Errorf("panic: %v", fault))
		}
	}()
	if err := call(); err != nil && !errors.As(err, &failure) {
		ours(err)
	}
	return failure
}
