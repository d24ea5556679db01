package router

import (
	"cmp"
	"context"
	"strings"
	"time"

	"effort/internal/classify"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

// consult moves the state on with a classifier that is a service. Only a request that can use the answer waits for
// it, and all of that request's questions share one timeout.
func (r *Router) consult(ctx context.Context, req *request, service classify.Service, seen turnText) {
	st, key, deadline := req.facts.Step, keyOf(req.record), time.Now().Add(service.Timeout())
	reader, readsBackground := service.(classify.BackgroundReader)
	switch {
	case st.HasNewInput() && readsBackground:
		r.judgeInput(ctx, req, service, r.recall(ctx, req, reader, seen), deadline)
	case st.HasNewInput():
		r.judgeInput(ctx, req, service, previousExchange(st), deadline)
	default:
		req.state.Policy = policy.Advance(req.state.Policy, req.facts)
	}

	counted, discovers := req.state.Policy.Discover(req.facts)
	discovers = discovers && readsBackground
	retries := req.state.Policy.RetryDue(req.facts, req.record.Time) && !r.late.pending(key, secondLook)
	if !discovers && !retries || r.late.pending(key, newInput) || r.Paused(ctx, service) != nil {
		return
	}
	in, known := r.turnInput(ctx, req, seen)
	if !known {
		return
	}
	// A retry is worth a wait only when the service has just answered the step's own message.
	look := job{about: secondLook, waits: req.waits() && (discovers || st.HasNewInput()), deadline: deadline}
	if discovers {
		req.state.Policy, req.record.Judging.Discovery = counted, policy.Unchecked
	}
	look.ask = func(asking context.Context) func(*request) {
		verdict, failure := r.classify(asking, service, in)
		r.noteHealth(ctx, service, failure)
		return func(req *request) {
			r.fail(ctx, req, failure)
			r.tell(ctx, req, verdict.Call.Doubt)
			switch {
			case failure == nil && discovers:
				req.record.Verdict = &verdict
				req.state.Policy, req.record.Judging.Discovery = req.state.Policy.Discovered(req.facts, verdict)
			case failure == nil:
				req.record.Verdict = &verdict
				req.state.Policy = req.state.Policy.Retried(req.facts, verdict)
			case !discovers:
				req.state.Policy = req.state.Policy.Unanswered(r.now())
			}
		}
	}
	r.run(ctx, req, look)
}

// waits reports whether an answer could change this very request.
func (req *request) waits() bool {
	if req.facts.Mode() != policy.Enforce || req.facts.Step.Wire.Fixed {
		return false
	}
	_, choice := policy.Choose(req.state.Policy, req.facts)
	return choice.Source != policy.SourceHand && choice.Source != policy.SourceSticky
}

// judgeInput asks about the step's typed text or notification. Until the answer is in, the turn counts as unanswered.
func (r *Router) judgeInput(ctx context.Context, req *request, service classify.Service, history classify.Input, deadline time.Time) {
	st, settings, before := req.facts.Step, req.settings, req.state.Policy
	ask := func(asking context.Context) func(*request) {
		answers, failure := r.askService(asking, settings, service, st, history)
		return func(req *request) {
			req.facts.Answers = answers
			req.state.Policy = req.state.Policy.Answered(policy.Advance(before, req.facts), req.facts)
			if answers.Failure != "" {
				req.state.Policy = req.state.Policy.Unanswered(r.now())
			}
			r.fail(ctx, req, failure)
			if answers.Prompt != nil {
				r.tell(ctx, req, answers.Prompt.Call.Doubt)
			}
			if !req.stale && req.facts.Routable() {
				r.noteTask(ctx, req)
			}
		}
	}
	req.facts.Answers.Failure = "choosing"
	req.state.Policy = policy.Advance(before, req.facts)
	r.run(ctx, req, job{about: newInput, ask: ask, waits: req.waits(), deadline: deadline})
}

func (r *Router) askService(ctx context.Context, settings Settings, service classify.Service, st step.Step, history classify.Input) (policy.Answers, *classify.Failure) {
	if _, prompt := policy.CutLevelCommand(st.Text); strings.TrimSpace(prompt) == "" && len(st.Messages) == 0 {
		return policy.Answers{}, nil
	}
	if paused := r.Paused(ctx, service); paused != nil {
		if !st.StartsTurn() {
			return policy.Answers{}, paused
		}
		return r.fallBack(ctx, settings, st, policy.Answers{Failure: paused.Brief}), paused
	}
	answers, failure := r.ask(ctx, settings, st, history)
	r.noteHealth(ctx, service, failure)
	return answers, failure
}

// turnInput rebuilds the question that the running turn began with, and adds what the turn has read.
func (r *Router) turnInput(ctx context.Context, req *request, seen turnText) (in classify.Input, known bool) {
	memory, _ := r.loadMemory(ctx, keyOf(req.record), req.record.Time) // without it the service just sees less
	earlier, own := memory.split(req.state.Policy.Turn.Number)
	// Seen is empty when another process saw the turn start.
	in = withPrevious(seen.history, earlier)
	_, in.Prompt = policy.CutLevelCommand(cmp.Or(seen.prompt, own))
	in.Background = memory.background(req, seen, earlier, req.state.Policy.Turn.Task)
	return in, in.Prompt != ""
}

// fail records a service's failure, and tells the user of it.
func (r *Router) fail(ctx context.Context, req *request, failure *classify.Failure) {
	if failure == nil {
		return
	}
	meanwhile := " Until it answers, each new turn gets at least your usual level."
	if req.settings.fallbackDecides() {
		meanwhile = " Until it answers, the embedded classifier picks."
	}
	req.record.Judging.Failure = failure
	r.tell(ctx, req, &classify.Failure{Brief: failure.Brief, Advice: failure.Advice + meanwhile})
}

// tell has the user told of each kind of trouble once in a conversation, whichever of its loops meets it.
func (r *Router) tell(ctx context.Context, req *request, trouble *classify.Failure) {
	if trouble == nil {
		return
	}
	ctx, name, now := context.WithoutCancel(ctx), "told/"+req.record.Conversation+"/"+trouble.Brief, r.now()
	if told, _ := r.Store.Note(ctx, name, now, new(bool)); told { // a store that cannot answer makes it repeat
		return
	}
	r.Store.SaveNote(ctx, name, true, now.Add(memoryLasts))
	r.notify(req, trouble.Advice)
}
