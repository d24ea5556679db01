package router

import (
	"context"
	"slices"
	"strings"

	"effort/internal/classify"
	"effort/internal/policy"
	"effort/internal/step"
)

// consult moves the state on with a classifier that is a service. Only a request that can use the answer waits for it.
func (r *Router) consult(ctx context.Context, req *request, service classify.Service, seen desk) {
	st := req.facts.Step
	if st.HasNewInput() {
		r.judgeInput(ctx, req, service, r.recall(ctx, req, service, seen))
	} else {
		req.state.Policy = policy.Advance(req.state.Policy, req.facts)
	}

	counted, discovers := req.state.Policy.Discover(req.facts)
	retries := req.state.Policy.RetryDue(req.facts, req.record.Time) && !r.late.pending(keyOf(req.record))
	if !discovers && !retries || r.paused(ctx, service) != nil {
		return
	}
	in, known := r.turnInput(ctx, req, seen)
	if !known {
		return
	}
	// An unanswered turn keeps to its schedule, and what it has read goes with the next attempt.
	unanswered := req.state.Policy.Turn.Retry.Attempts > 0
	switch {
	case retries:
		r.lookAgain(ctx, req, service, in, false, func(req *request, verdict classify.Verdict) {
			req.state.Policy = req.state.Policy.Retried(req.facts, verdict)
		})
	case !unanswered:
		req.state.Policy = counted
		req.record.Judging.Discovery = policy.Unchecked
		r.lookAgain(ctx, req, service, in, req.waits(), func(req *request, verdict classify.Verdict) {
			req.state.Policy, req.record.Judging.Discovery = req.state.Policy.Discovered(req.facts, verdict)
		})
	}
}

// waits reports whether an answer could change this very request.
func (req *request) waits() bool {
	return req.facts.Mode() == policy.Enforce && !req.facts.Step.Wire.Fixed
}

// judgeInput asks about the step's typed text or notification.
func (r *Router) judgeInput(ctx context.Context, req *request, service classify.Service, history classify.Input) {
	st, settings, before := req.facts.Step, req.settings, req.state.Policy
	ask := func(ctx context.Context) func(*request) {
		answers, failure := r.askService(ctx, settings, service, st, history)
		return func(req *request) {
			req.facts.Answers = answers
			req.state.Policy = req.state.Policy.Answered(policy.Advance(before, req.facts), st)
			if answers.Failure != "" {
				req.state.Policy = req.state.Policy.Unanswered(r.now())
			}
			r.fail(req, failure)
			if !req.overtaken {
				r.noteTask(ctx, req)
			}
		}
	}
	req.facts.Answers.Failure = "choosing"
	req.state.Policy = policy.Advance(before, req.facts)
	r.run(ctx, req, job{ask: ask, waits: req.waits(), setsPick: st.StartsTurn()})
}

func (r *Router) askService(ctx context.Context, settings Settings, service classify.Service, st step.Step, history classify.Input) (policy.Answers, *classify.Failure) {
	if _, prompt := policy.CutFloorCommand(st.Text); strings.TrimSpace(prompt) == "" && len(st.Messages) == 0 {
		return policy.Answers{}, nil
	}
	if paused := r.paused(ctx, service); paused != nil {
		if !st.StartsTurn() {
			return policy.Answers{}, paused
		}
		return policy.Answers{Failure: paused.Brief, Fallback: r.fallback(ctx, settings, st)}, paused
	}
	answers, failure := r.ask(ctx, settings, st, history)
	r.noteHealth(ctx, service, failure)
	return answers, failure
}

// turnInput rebuilds the question that the running turn began with, and adds what the turn has read.
func (r *Router) turnInput(ctx context.Context, req *request, seen desk) (in classify.Input, known bool) {
	memory, _ := r.loadMemory(ctx, keyOf(req.record), req.record.Time) // without it the service just sees less
	in = seen.history
	in.Prompt, in.Background = seen.prompt, memory.background(req, seen, false)
	if n := len(memory.Exchanges); in.Prompt == "" && n > 0 && !req.state.Policy.Turn.Notification {
		// Another process saw the turn start.
		in.Prompt = memory.Exchanges[n-1].Prompt
		if n > 1 {
			in.PreviousPrompt, in.PreviousAnswer = memory.Exchanges[n-2].Prompt, memory.Exchanges[n-2].Answer
		}
	}
	return in, in.Prompt != ""
}

// lookAgain asks about the running turn once more.
func (r *Router) lookAgain(ctx context.Context, req *request, service classify.Service, in classify.Input, waits bool, use func(*request, classify.Verdict)) {
	r.run(ctx, req, job{waits: waits, setsPick: true, ask: func(ctx context.Context) func(*request) {
		verdict, failure := r.classify(ctx, service, in)
		r.noteHealth(ctx, service, failure)
		return func(req *request) {
			r.fail(req, failure)
			switch {
			case failure == nil:
				req.record.Verdict = &verdict
				use(req, verdict)
			case req.state.Policy.Turn.Retry.Attempts > 0:
				req.state.Policy = req.state.Policy.Unanswered(r.now())
			}
		}
	}})
}

// fail records a service's failure, and has the user told of each kind once in a conversation.
func (r *Router) fail(req *request, failure *classify.Failure) {
	if failure == nil {
		return
	}
	req.record.Judging.Failure = failure
	if !slices.Contains(req.state.Told, failure.Brief) {
		req.state.Told = append(slices.Clone(req.state.Told), failure.Brief)
		req.state.Notice = failure.Advice
		if r.Notify != nil {
			r.Notify(failure.Advice)
		}
	}
}
