// Package solve has a client work on a task up a ladder of effort levels, until the user's check passes.
package solve

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"time"

	"effort/internal/app"
	"effort/internal/client/headless"
	"effort/internal/config"
	"effort/internal/solve/check"
	"effort/internal/solve/ladder"
	"effort/internal/solve/workspace"
	"effort/internal/store"
)

// Job is what the user asked for. The seats come from the settings.
type Job struct {
	Client    *headless.Client
	Task, Dir string
	// Check and Rungs, where set, take the place of those in the settings.
	Check check.Check
	Rungs ladder.Rungs
	// Unrecorded keeps the attempts out of the rungs' figures.
	Unrecorded bool
	// Fresh starts each rung from the original state, in a worktree of its own.
	Fresh            bool
	Architect, Judge bool
	// PermissionFiles go with it into that worktree, where an agent could otherwise do more.
	PermissionFiles []string
	// A zero limit is none.
	MaxCost float64
	MaxTime time.Duration
	// Progress is told what happens, a line at a time.
	Progress func(line string)
}

var errOutOfTime = errors.New("the time limit was reached")

type solver struct {
	Job
	app     *app.App
	check   check.Check
	roster  roster
	ladder  ladder.Ladder
	started time.Time
	outcome Outcome

	// tree is the user's, and base its state at the start. Base is empty outside git.
	tree workspace.Tree
	base workspace.Snapshot

	terms string
	// feedback is why the last attempt failed.
	feedback string
	// conversation is the last attempt's, on the model that its seat named.
	conversation headless.Conversation
	named        string
	// edited says that some attempt is known to have changed a file.
	edited bool
}

// Run does the job. An error means that no model was called. Whatever goes wrong later is in the outcome.
func Run(ctx context.Context, a *app.App, job Job) (Outcome, error) {
	cfg := a.Config()
	roster, err := newRoster(cfg, a.Settings().Catalog, job.Client.Driver.Model(job.Client.Args))
	if err != nil {
		return Outcome{}, err
	}
	if job.Rungs != nil {
		roster.given = job.Rungs
	}
	s := &solver{
		Job: job, app: a, roster: roster, started: time.Now(),
		check:   check.Check{Command: cmp.Or(job.Check.Command, config.CheckCommand.Get(cfg)), Timeout: cmp.Or(job.Check.Timeout, config.CheckTimeout.Get(cfg))},
		ladder:  ladder.Ladder{MaxCost: job.MaxCost, MaxTime: job.MaxTime},
		outcome: Outcome{Client: job.Client.Name, Attempts: []Attempt{}},
	}
	if job.MaxTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, job.MaxTime, errOutOfTime)
		defer cancel()
	}
	if err := s.prepare(ctx); errors.Is(err, errOutOfTime) {
		return Outcome{}, fmt.Errorf("%w before any attempt: raise --max-time, or lower --check-timeout", err)
	} else if err != nil {
		return Outcome{}, err
	}
	s.conclude(s.climb(ctx))
	return s.outcome, nil
}

// prepare finds out what it can without a model.
func (s *solver) prepare(ctx context.Context) (err error) {
	if s.tree, err = workspace.Open(ctx, s.Dir); err == nil {
		s.base, err = s.tree.Snapshot(ctx)
	}
	if err != nil && s.Fresh {
		return fmt.Errorf("--fresh needs a git repository that it can copy (%w): mend that, or leave --fresh out", err)
	}
	s.Progress("trying the check before any model call")
	var result check.Result
	err = s.inWorkdir(ctx, func(at workdir) error {
		result, err = s.check.Probe(ctx, at.dir)
		return err
	})
	switch {
	case err != nil && s.Fresh && ctx.Err() == nil:
		return fmt.Errorf("%w (with --fresh it runs in a copy without the files that git ignores)", err)
	case err != nil:
		return err
	case result.Passed:
		s.Progress("the check passes already, so it can only show that the work breaks nothing")
	}
	if !s.Fresh {
		// What the check leaves behind is not the agent's work.
		s.base = s.snapshot(ctx, s.tree)
	}
	return nil
}

// climb returns why it stopped, and the fault behind that if there was one.
func (s *solver) climb(ctx context.Context) (ladder.Stop, error) {
	var progress ladder.Progress
	var fault error
	if s.Architect {
		if fault = s.writeTerms(ctx); fault != nil {
			progress.Last = ladder.Stopped
		}
	}
	worker := s.roster.workers[0]
	if len(s.roster.workers) > 1 && fault == nil {
		var why string
		worker, why = assignment{s.Task, s.terms, os.DirFS(s.Dir), s.app.Settings().Classifier}.choose(ctx, s.roster.workers)
		s.Progress(fmt.Sprintf("the task goes to %s: %s", worker.name, why))
	}
	s.ladder.Rungs = s.roster.rungs(worker)
	if given := s.roster.given; given != nil && given.String() != s.ladder.Rungs.String() {
		s.Progress(fmt.Sprintf("the seats' bands and the model's levels turn %s into %s", given, s.ladder.Rungs))
	}

	run := rand.Text()
	for {
		progress.Cost, progress.Elapsed = s.outcome.Cost, time.Since(s.started)
		rung, stop := s.ladder.Next(progress)
		if stop != "" {
			return stop, fault
		}
		seat := s.roster.seatAt(progress.Attempts, worker)
		progress.Attempts++
		s.Progress(fmt.Sprintf("rung %d of %d: %s at %s", progress.Attempts, len(s.ladder.Rungs), s.Client.Name, rung))
		var attempt Attempt
		attempt, fault = s.attempt(ctx, seat, rung)
		progress.Last = attempt.Result
		s.outcome.Attempts = append(s.outcome.Attempts, attempt)
		s.save(run, attempt)
		s.Progress(fmt.Sprintf("rung %d %s after %s, cost %s", progress.Attempts, attempt.Result, attempt.time(), attempt.dollars()))
	}
}

func (s *solver) save(run string, attempt Attempt) {
	if s.Unrecorded {
		return
	}
	row := store.Attempt{
		Run: run, Rung: len(s.outcome.Attempts), Time: time.Now(), Client: s.Client.Name, Model: attempt.Model,
		Level: attempt.Level, Result: string(attempt.Result), Seconds: attempt.Seconds,
	}
	if !attempt.Unpriced {
		row.Cost = &attempt.Cost
	}
	// An interrupted attempt is kept too.
	if err := s.app.Store.SaveAttempt(context.Background(), row); err != nil {
		s.Progress(fmt.Sprintf("the attempt was not recorded: %v", err))
	}
}

func (s *solver) conclude(stop ladder.Stop, fault error) {
	o := &s.outcome
	o.Passed, o.Stop, o.Rungs, o.Seconds = stop == ladder.Solved && fault == nil, stop, s.ladder.Rungs, time.Since(s.started).Seconds()
	switch {
	case o.Passed:
	case stop == ladder.OutOfMoney:
		o.Problem = fmt.Sprintf("stopped at the spending limit of $%g: raise --max-cost to go further", s.MaxCost)
	case stop == ladder.OutOfTime:
		o.Problem = fmt.Sprintf("stopped at the time limit of %s: raise --max-time to go further", s.MaxTime)
	case fault != nil:
		o.Problem = fault.Error()
	case s.base != "" && !s.edited:
		o.Problem = "no rung passed, and none changed a file. " + s.Client.EditAdvice()
	default:
		o.Problem = "no rung passed: try higher ones with --ladder, or say more in the prompt"
	}
}
