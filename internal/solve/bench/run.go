package bench

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"effort/internal/app"
	"effort/internal/solve"
	"effort/internal/solve/bench/result"
	"effort/internal/solve/check"
	"effort/internal/solve/ladder"
	"effort/internal/support/atomicfile"
	"effort/internal/support/redact"
)

// idleRuns is how many runs may change no file before the agent is taken to lack the permission.
const idleRuns = 3

// promptFor quotes a commit's message, which anyone may have written. Its last line keeps an agent from stopping
// because the check passes on the files that it has.
func promptFor(task Task) string {
	return "Make the change that this describes:\n" + check.Quote(task.Prompt) + "\nThe check will be run with new tests, which you cannot see."
}

// Summary is the account of one go at a plan.
type Summary struct {
	// Results are the runs that it finished, and Left counts those that it did not.
	Results []result.Row `json:"results"`
	Left    int          `json:"runs_left"`
	// LeftOut are the tasks whose tests do not behave here as they did when they were found.
	LeftOut []LeftOut `json:"left_out"`
	// Cost includes a run that was cut short.
	Cost float64 `json:"cost"`
	File string  `json:"file"`
}

// String is the line that ends a run.
func (s Summary) String() string {
	if len(s.Results)+s.Left == 0 {
		return "There is nothing left to run.\n"
	} else if len(s.Results) == 0 {
		return fmt.Sprintf("No run was finished, and %s was spent.\n", dollars(s.Cost))
	}
	return fmt.Sprintf("Finished %d of %s for %s. The results are in %s\n", len(s.Results), count(len(s.Results)+s.Left, "run"), dollars(s.Cost), s.File)
}

type runner struct {
	*Project
	Plan
	app     *app.App
	maxCost float64
	summary Summary
	// edited says that the agent has changed a file in some run.
	edited bool
}

// Run does a plan, and saves each result in dir as it comes. An error says why it did not get to the end.
func (p *Project) Run(ctx context.Context, a *app.App, plan Plan, dir string, maxCost float64) (Summary, error) {
	r := &runner{Project: p, Plan: plan, app: a, maxCost: maxCost, summary: Summary{
		Results: []result.Row{}, LeftOut: []LeftOut{}, Left: plan.Runs(), File: filepath.Join(dir, plan.shard.resultsName(plan.client.Name)),
	}}
	// A folder that cannot be written should show before anything is paid for.
	if err := result.Append(r.summary.File); err != nil {
		return r.summary, fmt.Errorf("save the results: %w: name another folder with --dir", err)
	}
	for _, w := range plan.todo {
		err := r.runTask(ctx, w)
		if why, is := isUnfit(err); is {
			r.summary.LeftOut = append(r.summary.LeftOut, LeftOut{w.Commit, subjectOf(w.Prompt), why.reason, why.detail})
			p.Progress(fmt.Sprintf("task %s is left out: %v", w.ID(), why))
		} else if err != nil {
			return r.summary, err
		}
	}
	switch done := len(r.summary.Results); {
	case done+len(plan.earlier) == 0 && len(r.summary.LeftOut) > 0:
		return r.summary, errors.New("no task could be run: give the --check and --setup that the tasks were found with, or mend what the lines above name")
	case done > 0 && !r.edited:
		p.Progress("no run changed a file. " + plan.client.EditAdvice())
	}
	return r.summary, nil
}

func (r *runner) runTask(ctx context.Context, w work) error {
	commit, err := r.Repository.Commit(ctx, w.Commit)
	if err != nil {
		return fmt.Errorf("this repository lacks the commit of task %s (%w): fetch its whole history, or set skip = true on the task", w.ID(), err)
	}
	c, _, err := r.read(ctx, commit)
	if err != nil {
		return err
	}
	c.Task = w.Task
	// On another machine, or with another check, every setting could fail or pass whatever the agent did.
	if _, err := r.verify(ctx, c, 1); err != nil {
		return err
	}
	for _, setting := range w.settings {
		label := fmt.Sprintf("run %d of %d, task %s at %s", len(r.summary.Results)+1, r.Runs(), w.ID(), setting)
		r.Progress(fmt.Sprintf("%s: %.60q", label, subjectOf(w.Prompt)))
		row, err := r.runOnce(ctx, c, setting)
		if err != nil {
			return err
		}
		row.Inputs = w.inputs
		if err := result.Append(r.summary.File, row); err != nil {
			return fmt.Errorf("save the result: %w", err)
		}
		r.summary.Results, r.summary.Left = append(r.summary.Results, row), r.summary.Left-1
		r.Progress(fmt.Sprintf("%s: %s, for %s (%s so far)", label, ending(row), dollars(row.Cost), dollars(r.summary.Cost)))
		if !r.edited && len(r.summary.Results) >= idleRuns && r.summary.Left > 0 {
			return fmt.Errorf("stopped, because %d runs changed no file. %s", idleRuns, r.client.EditAdvice())
		}
	}
	return nil
}

// runOnce returns an error for a run that says nothing of its setting.
func (r *runner) runOnce(ctx context.Context, c change, setting ladder.Rungs) (result.Row, error) {
	// A client keeps memories by a project's path, so each run gets a new one.
	r.RemoveCopy()
	at, err := r.checkOut(ctx, c, c.before)
	if err != nil {
		return result.Row{}, err
	}
	outcome, err := solve.Run(ctx, r.app, solve.Job{
		Client: r.client, Task: promptFor(c.Task), Dir: r.folder.Dir(), Check: at.checkWith(c.CheckTests), Rungs: setting,
		MaxCost: r.maxCost - r.summary.Cost, Unrecorded: true, KnownToFail: true, InCopy: true, Progress: func(string) {},
	})
	r.summary.Cost += outcome.Cost
	switch {
	case err != nil:
		return result.Row{}, err
	case outcome.Unpriced:
		return result.Row{}, errors.New("the model has no known price, so --max-cost cannot be kept: give it one under [models] in your config")
	case r.summary.Cost >= r.maxCost && len(r.summary.Results) == 0:
		return result.Row{}, fmt.Errorf("one run costs more than the spending limit of $%g: raise --max-cost", r.maxCost)
	case r.summary.Cost >= r.maxCost:
		return result.Row{}, fmt.Errorf("stopped at the spending limit of $%g: run the command again to spend up to --max-cost more", r.maxCost)
	case outcome.Stop != ladder.Solved && outcome.Stop != ladder.OutOfRungs:
		return result.Row{}, fmt.Errorf("%s. The same command then goes on from here", outcome.Problem)
	}
	r.edited = r.edited || len(outcome.FilesChanged) > 0

	if err := r.saveChange(ctx, c.Task, setting, outcome.FilesChanged); err != nil && ctx.Err() == nil {
		r.Progress(fmt.Sprintf("the run's change was not saved: %v", err))
	}

	// A later rung may be another model's, and its row must still meet the other settings'.
	first := outcome.Attempts[0]
	row := result.Row{
		Task: c.ID(), Setting: setting, Tried: len(outcome.Attempts), PassedCheck: outcome.Passed, PassedAll: outcome.Passed,
		UpperBound: c.UpperBound || c.checksAll(), Cost: outcome.Cost, Client: r.client.Name, Model: first.Model,
		Check: redact.Text(r.Check.Command), Usual: r.client.UsualLevel(r.app.Settings().Catalog),
	}
	for _, attempt := range outcome.Attempts {
		row.Seconds += attempt.Seconds
	}
	if !c.checksAll() {
		judged, err := at.test(ctx, c.Tests, 1)
		if err != nil {
			return result.Row{}, err
		}
		row.PassedAll = judged.Passed
	}
	row.Ended = time.Now().UTC()
	return row, nil
}

// saveChange lets the user judge what tests cannot.
func (r *runner) saveChange(ctx context.Context, task Task, setting ladder.Rungs, files []string) error {
	patch, err := r.folder.Patch(ctx, files)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%s-%s-%s.diff", task.ID(), r.client.Name, strings.ReplaceAll(setting.String(), ",", "-"))
	return atomicfile.Write(filepath.Join(result.ChangesDir(filepath.Dir(r.summary.File)), name), []byte(patch))
}

func ending(row result.Row) string {
	switch {
	case row.PassedAll:
		return "passed"
	case row.PassedCheck:
		return "passed its check, but failed the commit's other tests"
	}
	return "failed"
}
