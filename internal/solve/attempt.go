package solve

import (
	"context"
	"errors"
	"fmt"
	"time"

	"effort/internal/client/headless"
	"effort/internal/router/level"
	"effort/internal/solve/ladder"
	"effort/internal/solve/workspace"
)

// ask has a seat do one turn, within what is left of the spending limit.
func (s *solver) ask(ctx context.Context, at workdir, who seat, call headless.Call) (Turn, headless.Reply, error) {
	before, started := s.outcome.Cost, time.Now()
	call.Model, call.Afford = who.named, func(cost float64) bool { return !s.ladder.Overspent(before + cost) }
	if call.Dir = at.Dir(); at.copy != nil || s.InCopy {
		call.Copy = at.Root()
	}
	reply := headless.Reply{Level: call.Level}
	var err error
	switch {
	case s.ladder.Overspent(before):
		err = headless.ErrUnaffordable
	case s.MaxCost > 0 && s.outcome.Unpriced:
		err = errors.New("the cost so far is unknown, so --max-cost cannot be kept: give the model a price under [models], or use --max-time")
	default:
		reply, err = s.Client.Do(ctx, s.app, call)
	}
	s.outcome.Cost += reply.Cost
	s.outcome.Unpriced = s.outcome.Unpriced || reply.Unpriced
	spent := Spent{time.Since(started).Seconds(), reply.Cost, reply.Unpriced}
	return Turn{who.name, reply.Model, reply.Level, reply.Conversation.ID, spent}, reply, err
}

func (s *solver) writeTerms(ctx context.Context) error {
	architect := s.roster.architect
	s.Progress(fmt.Sprintf("the architect writes the terms at %s", architect.level))
	return s.inWorkdir(ctx, func(at workdir) error {
		turn, reply, err := s.ask(ctx, at, architect, headless.Call{
			Prompt: architectOrders + "\n\n" + s.brief(), Level: architect.level, ReadOnly: true,
		})
		s.outcome.Architect, s.terms = &turn, reply.Answer
		return err
	})
}

// attempt does one rung. With an error the result is Stopped, or Passed for work that could not be applied.
func (s *solver) attempt(ctx context.Context, who seat, rung level.Level) (Attempt, error) {
	a := Attempt{Turn: Turn{Seat: who.name, Level: rung}, Result: ladder.Stopped}
	err := s.inWorkdir(ctx, func(at workdir) error {
		work, err := s.work(ctx, &a, who, at)
		if err == nil && a.Result == ladder.Passed {
			err = s.weighTestEdits(ctx, at, work)
		}
		switch {
		case !s.Fresh:
			return err
		case err == nil && a.Result == ladder.Passed:
			return s.bringBack(ctx, at.copy, work)
		case err != nil && (errors.Is(err, errUnread) || a.Check != nil && a.Check.Passed):
			return s.keep(at.copy, err)
		}
		return err
	})
	return a, err
}

// work has the agent, the check and the judge take their turns. It returns the state that the agent left.
func (s *solver) work(ctx context.Context, a *Attempt, who seat, at workdir) (*workspace.State, error) {
	call := headless.Call{Level: a.Level}
	// Another model has no cache to keep, and cannot use this one's reasoning.
	if !s.Fresh && who.named == s.named {
		call.Resume = s.conversation
	}
	call.Prompt = s.workPrompt(call.Resume.ID != "")
	var reply headless.Reply
	work, err := s.watch(ctx, at, func() (err error) {
		a.Turn, reply, err = s.ask(ctx, at, who, call)
		return err
	})
	s.conversation, s.named = reply.Conversation, who.named
	s.noteReply(reply)
	changed := work != nil && len(workspace.Compare(s.start, work).Paths()) > 0
	s.edited = s.edited || changed
	s.worked = changed && !s.agentsChange(s.start, work).Without(s.isByProduct).Empty()
	// Work that the spending limit cut short may be complete, and the check is free.
	cutShort := errors.Is(err, headless.ErrUnaffordable) && !errors.Is(err, errUnread)
	if err != nil && !cutShort {
		s.undoProtected(at, work)
		return nil, err
	}

	passed, err := s.runCheck(ctx, a, at, work)
	switch {
	case err != nil:
		return work, err
	case !passed && cutShort:
		return work, headless.ErrUnaffordable
	case !passed && reply.EditDenied && !changed:
		return work, errors.New("the agent was refused an edit, which more effort would not mend. " + s.Client.EditAdvice())
	case !passed:
		a.Result = ladder.Failed
	case s.Judge:
		return s.judge(ctx, a, at, work)
	default:
		a.Result = ladder.Passed
	}
	return work, nil
}

// noteReply makes a turn the one that the run ends with.
func (s *solver) noteReply(reply headless.Reply) {
	if id := reply.Conversation.ID; id != "" {
		s.outcome.Answer, s.outcome.Resume = reply.Answer, s.Client.ResumeCommand(id, s.Fresh)
	} else if reply.Answer != "" {
		s.outcome.Answer, s.outcome.Resume = reply.Answer, ""
	}
}

// runCheck fails work that edited a protected file, whatever the check would say.
func (s *solver) runCheck(ctx context.Context, a *Attempt, at workdir, work *workspace.State) (passed bool, err error) {
	if a.Protected = s.undoProtected(at, work); len(a.Protected) > 0 {
		a.Check = nil
		return false, nil
	}
	s.Progress("running the check")
	started := time.Now()
	result, err := s.check.Run(ctx, at.Dir())
	a.Seconds += time.Since(started).Seconds()
	if err != nil {
		return false, err
	}
	if a.Check = &result; !result.Passed {
		s.feedback = s.check.Report(result)
		s.Progress("the check " + result.Ending())
	}
	return result.Passed, nil
}

// judge sets the result of an attempt whose check passed. Anything but a plain approval is a rejection.
func (s *solver) judge(ctx context.Context, a *Attempt, at workdir, work *workspace.State) (*workspace.State, error) {
	var diff string
	if work != nil {
		diff, _ = workspace.Compare(s.base, work).Without(work.Ignores).Diff(ctx) // Without it the judge reads the files.
	}
	judge := s.roster.judge
	s.Progress(fmt.Sprintf("the judge reads the change at %s", judge.level))
	var reply headless.Reply
	read := func() (err error) {
		a.Judge = &Turn{}
		*a.Judge, reply, err = s.ask(ctx, at, judge, headless.Call{Prompt: s.judgePrompt(diff), Level: judge.level, ReadOnly: true})
		return err
	}
	// A judge can still write through a shell. In a copy that is never applied.
	var err error
	judged := work
	if s.Fresh {
		err = read()
	} else {
		judged, err = s.watch(ctx, at, read)
	}
	if err != nil {
		return work, err
	}
	if !says(reply.Answer, "verdict", "approve", "approved") {
		a.Result, s.feedback = ladder.Rejected, rejection(reply.Answer)
		return work, nil
	}
	passed := true
	if work == nil || judged == nil || !workspace.Compare(work, judged).Without(s.isByProduct).Empty() {
		if passed, err = s.runCheck(ctx, a, at, judged); err != nil {
			return judged, err
		}
	}
	if a.Result = ladder.Failed; passed {
		a.Result = ladder.Passed
	}
	return judged, nil
}
