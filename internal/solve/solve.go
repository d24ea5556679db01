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
	"effort/internal/store"
	"effort/internal/support/redact"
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
	// KnownToFail says that the caller has seen the check fail on these files, so it is not tried before the work.
	KnownToFail bool
	// InCopy says that Dir lies in a copy of the user's project, whose rules are to hold there too.
	InCopy bool
	// MissesTooMuch, if set, says that a check is known to take too many failures for passes.
	MissesTooMuch func(command string) bool
	// Protect holds the patterns of files whose edit fails an attempt.
	Protect []string
	// TestFirst has a failing test written ahead of the rungs. The check may then be empty, for the writer to name.
	TestFirst        bool
	Architect, Judge bool
	// Fresh starts each rung from the original state, in a copy of its own.
	Fresh bool
	// PermissionFiles go into that copy, where an agent could otherwise do more.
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

	files

	// passedBefore says that the check passed before any work, so that it cannot tell whether the task is done.
	passedBefore bool
	terms        string
	// feedback is why the last attempt failed.
	feedback string
	// conversation is the last attempt's, on the model that its seat named.
	conversation headless.Conversation
	named        string
	// edited says that some attempt is known to have changed a file, and worked that the last one left such a change.
	edited, worked bool
}

// Run does the job. An error means that no model was called. Whatever goes wrong later is in the outcome.
func Run(ctx context.Context, a *app.App, job Job) (Outcome, error) {
	cfg := a.Config()
	roster, err := newRoster(cfg, a.Settings().Catalog, job.Client.Model())
	if err != nil {
		return Outcome{}, err
	}
	if job.Rungs != nil {
		roster.given = job.Rungs
	}
	job.Check.Command = cmp.Or(job.Check.Command, config.CheckCommand.Get(cfg))
	job.Check.Timeout = cmp.Or(job.Check.Timeout, config.CheckTimeout.Get(cfg))
	s := &solver{
		Job: job, app: a, roster: roster, started: time.Now(),
		check:   job.Check,
		ladder:  ladder.Ladder{MaxCost: job.MaxCost, MaxTime: job.MaxTime},
		outcome: Outcome{Client: job.Client.Name, Attempts: []Attempt{}, FilesChanged: []string{}, TestsChanged: []string{}},
	}
	defer s.dropBackup()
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

// Rungs returns what a job's rungs come to, behind a check that can be trusted. Nil stands for the default ones.
func Rungs(a *app.App, client *headless.Client, given ladder.Rungs) (ladder.Rungs, error) {
	roster, err := newRoster(a.Config(), a.Settings().Catalog, client.Model())
	if err != nil {
		return nil, err
	}
	if given != nil {
		roster.given = given
	}
	return roster.rungs(roster.workers[len(roster.workers)-1]), nil
}

// Adjusted tells the user that other rungs run than those given.
func Adjusted(given, rungs ladder.Rungs) string {
	return fmt.Sprintf("%s runs as %s, to keep to the model's levels and to any pin or ceiling in your config", given, rungs)
}

// prepare finds out what it can without a model.
func (s *solver) prepare(ctx context.Context) error {
	if err := s.openTree(ctx); err != nil {
		return err
	}
	// A copy lacks the ignored files, so there the check could fail for want of them alone.
	if !s.Fresh || s.tree.HasIgnored(ctx) {
		if err := s.probe(ctx, workdir{Tree: s.tree}); err != nil {
			return err
		}
	}
	if err := s.saveBase(ctx); err != nil || !s.Fresh {
		return err
	}
	err := s.inWorkdir(ctx, func(at workdir) error { return s.probe(ctx, at) })
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w (with --fresh the work is done in a copy without the files that git ignores)", err)
	}
	return err
}

// probe tries the check, and notes the files that it leaves behind.
func (s *solver) probe(ctx context.Context, at workdir) error {
	if s.check.Command == "" || s.KnownToFail {
		return nil
	}
	if at.copy != nil {
		s.Progress("trying the check in a copy before any model call")
	} else {
		s.Progress("trying the check before any model call")
	}
	result, err := s.check.Probe(ctx, at.Dir())
	if toBeWritten := s.TestFirst && errors.Is(err, check.ErrNoScript); err != nil && !toBeWritten {
		return err
	}
	s.passedBefore = s.passedBefore || result.Passed
	return s.noteByProducts(ctx, at)
}

// climb returns why it stopped, and the fault behind that if there was one.
func (s *solver) climb(ctx context.Context) (ladder.Stop, error) {
	var progress ladder.Progress
	var fault error
	if s.TestFirst {
		fault = s.writeTest(ctx)
	}
	if s.Architect && fault == nil {
		fault = s.writeTerms(ctx)
	}
	if fault != nil {
		progress.Last = ladder.Stopped
	} else {
		s.weighCheck()
	}
	worker := s.roster.workers[0]
	if len(s.roster.workers) > 1 && fault == nil {
		var why string
		worker, why = assignment{s.Task, s.terms, os.DirFS(s.Dir), s.app.Settings().Classifier}.choose(ctx, s.roster.workers)
		s.Progress(fmt.Sprintf("the task goes to %s: %s", worker.name, why))
	}
	s.ladder.Rungs = s.roster.rungs(worker)
	if given := s.roster.given; given != nil && given.String() != s.ladder.Rungs.String() {
		s.Progress(Adjusted(given, s.ladder.Rungs))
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
		s.Progress(fmt.Sprintf("attempt %d of %d: %s at %s", progress.Attempts, len(s.ladder.Rungs), s.Client.Name, rung))
		var attempt Attempt
		attempt, fault = s.attempt(ctx, seat, rung)
		progress.Last = attempt.Result
		s.outcome.Attempts = append(s.outcome.Attempts, attempt)
		s.save(run, attempt)
		s.Progress(fmt.Sprintf("attempt %d %s after %s, cost %s", progress.Attempts, attempt.Result, attempt.time(), attempt.dollars()))
	}
}

// weighCheck starts at the usual level unless the check can be trusted to catch a cheap attempt that failed.
func (s *solver) weighCheck() {
	var doubt string
	switch {
	case s.passedBefore:
		doubt = "the check passes already, so it cannot tell whether the task is done"
	case s.roster.given == nil && s.MissesTooMuch != nil && s.MissesTooMuch(s.check.Command):
		doubt = "`effort bench` found that this check misses too many failures"
	default:
		return
	}
	if s.roster.given == nil {
		s.roster.usual = s.Client.UsualLevel(s.app.Settings().Catalog)
		doubt += fmt.Sprintf(": starting at your usual level, %s", s.roster.usual)
	}
	s.Progress(doubt)
}

// believed reports whether a pass shows that the task is done. One that follows no change may be a flaky check's.
func (s *solver) believed() bool {
	return !s.passedBefore && s.worked && len(s.outcome.TestsChanged) == 0
}

func (s *solver) save(run string, attempt Attempt) {
	// Such a pass says nothing about its level.
	if s.Unrecorded || s.passedBefore || attempt.Result == ladder.Passed && !s.believed() {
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
	o.Check, o.Verified = redact.Text(s.check.Command), o.Passed && s.believed()
	o.FilesUnknown, o.passedBefore = s.base == nil, s.passedBefore
	switch {
	case o.Passed:
	case errors.Is(fault, errNotApplied):
		o.Problem = fault.Error()
	case stop == ladder.OutOfMoney:
		o.Problem = fmt.Sprintf("stopped at the spending limit of $%g: raise --max-cost to go further", s.MaxCost)
	case stop == ladder.OutOfTime:
		o.Problem = fmt.Sprintf("stopped at the time limit of %s: raise --max-time to go further", s.MaxTime)
	case fault != nil:
		o.Problem = fault.Error()
	case len(o.Attempts[len(o.Attempts)-1].Protected) > 0:
		o.Problem = "no attempt passed, and the last edited protected files: if the task needs that, protect fewer"
	case s.base != nil && !s.edited:
		o.Problem = "no attempt passed, and none changed a file. " + s.Client.EditAdvice()
	default:
		o.Problem = "no attempt passed: say more in the prompt, or try higher levels with --ladder"
	}
}
