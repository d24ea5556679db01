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

// workdir is where a seat works.
type workdir struct {
	dir  string
	tree workspace.Tree
}

// inWorkdir does work in the user's folder, or with Fresh in a copy of its original state that lasts as long.
func (s *solver) inWorkdir(ctx context.Context, work func(workdir) error) error {
	if !s.Fresh {
		return work(workdir{s.Dir, s.tree})
	}
	copied, err := s.tree.Copy(ctx, s.base, s.PermissionFiles...)
	if err != nil {
		return fmt.Errorf("make a worktree: %w: mend that, or leave --fresh out", err)
	}
	defer func() {
		if err := copied.Remove(); err != nil {
			s.Progress(fmt.Sprintf("a worktree is left: %v: delete it, and run `git worktree prune`", err))
		}
	}()
	return work(workdir{copied.Dir(), copied.Tree})
}

// snapshot is empty where git cannot tell.
func (s *solver) snapshot(ctx context.Context, tree workspace.Tree) workspace.Snapshot {
	if s.base == "" {
		return ""
	}
	now, _ := tree.Snapshot(ctx)
	return now
}

// ask has a seat do one turn, within what is left of the spending limit.
func (s *solver) ask(ctx context.Context, who seat, call headless.Call) (Turn, headless.Reply, error) {
	before, started := s.outcome.Cost, time.Now()
	call.Model, call.Afford = who.named, func(cost float64) bool { return !s.ladder.Overspent(before + cost) }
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
		turn, reply, err := s.ask(ctx, architect, headless.Call{
			Dir: at.dir, Prompt: architectOrders + "\n\n" + s.brief(), Level: architect.level, ReadOnly: true,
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
		if err != nil || a.Result != ladder.Passed || !s.Fresh {
			return err
		}
		return s.apply(ctx, at, work)
	})
	return a, err
}

// work has the agent, the check and the judge take their turns. It returns the state that the agent left.
func (s *solver) work(ctx context.Context, a *Attempt, who seat, at workdir) (workspace.Snapshot, error) {
	call := headless.Call{Dir: at.dir, Level: a.Level}
	// Another model has no cache to keep, and cannot use this one's reasoning.
	if !s.Fresh && who.named == s.named {
		call.Resume = s.conversation
	}
	call.Prompt = s.workPrompt(call.Resume.ID != "")
	turn, reply, err := s.ask(ctx, who, call)
	a.Turn, s.conversation, s.named = turn, reply.Conversation, who.named
	// Work that the spending limit cut short may be complete, and the check is free.
	cutShort := errors.Is(err, headless.ErrUnaffordable)
	if err != nil && !cutShort {
		return "", err
	}
	work := s.snapshot(ctx, at.tree)
	changed := work != "" && work != s.base
	s.edited = s.edited || changed

	passed, err := s.runCheck(ctx, a, at)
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
		return work, s.judge(ctx, a, at, work)
	default:
		a.Result = ladder.Passed
	}
	return work, nil
}

func (s *solver) runCheck(ctx context.Context, a *Attempt, at workdir) (passed bool, err error) {
	s.Progress("running the check")
	started := time.Now()
	result, err := s.check.Run(ctx, at.dir)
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
func (s *solver) judge(ctx context.Context, a *Attempt, at workdir, work workspace.Snapshot) error {
	var diff string
	if work != "" {
		diff, _ = at.tree.Diff(ctx, s.base, work) // Without it the judge reads the files.
	}
	judge, checked := s.roster.judge, s.snapshot(ctx, at.tree)
	s.Progress(fmt.Sprintf("the judge reads the change at %s", judge.level))
	turn, reply, err := s.ask(ctx, judge, headless.Call{Dir: at.dir, Prompt: s.judgePrompt(diff), Level: judge.level, ReadOnly: true})
	if a.Judge = &turn; err != nil {
		return err
	}
	if !says(reply.Answer, "verdict", "approve", "approved") {
		a.Result, s.feedback = ladder.Rejected, rejection(reply.Answer)
		return nil
	}
	// A judge can still write through a shell.
	if !s.Fresh && (checked == "" || s.snapshot(ctx, at.tree) != checked) {
		if passed, err := s.runCheck(ctx, a, at); err != nil {
			return err
		} else if !passed {
			a.Result = ladder.Failed
			return nil
		}
	}
	a.Result = ladder.Passed
	return nil
}

// apply copies passing work to the user's folder, and checks it again if the user's files have changed meanwhile.
func (s *solver) apply(ctx context.Context, from workdir, work workspace.Snapshot) error {
	if work == "" {
		var err error
		if work, err = from.tree.Snapshot(context.WithoutCancel(ctx)); err != nil {
			return fmt.Errorf("read the passing change: %w: run again without --fresh", err)
		}
	}
	changed := s.snapshot(ctx, s.tree) != s.base
	if err := s.tree.Apply(s.base, work); err != nil {
		return err
	}
	s.Progress("the passing change is applied")
	if !changed {
		return nil
	}
	s.Progress("your files changed meanwhile, so the check runs once more")
	result, err := s.check.Run(ctx, s.Dir)
	switch {
	case err != nil:
		return fmt.Errorf("the change is applied, but not checked with your own edits (%w): run the check yourself", err)
	case !result.Passed:
		return fmt.Errorf("the change is applied, but together with your own edits the check %s: run it to see why", result.Ending())
	}
	return nil
}
