package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"effort/internal/solve/check"
	"effort/internal/solve/testfile"
	"effort/internal/solve/workspace"
	"effort/internal/support/redact"
)

// testsVariable tells a check which test files are in question, one a line, by their paths from its own folder.
const testsVariable = "EFFORT_TEST_FILES"

// Project is the user's repository, and how to test it.
type Project struct {
	Repository workspace.Tree
	Check      check.Check
	// Setup is run once in each new copy of the files, if it is not empty.
	Setup string
	// PermissionFiles go into each copy as the user has them now, since an old commit's may allow more.
	PermissionFiles []string
	// Progress is told what happens, a line at a time.
	Progress func(line string)

	folder workspace.Checkout
}

// RemoveCopy deletes the temporary folder. Call it after use.
func (p *Project) RemoveCopy() {
	if err := p.folder.Remove(); err != nil {
		p.Progress(fmt.Sprintf("a temporary folder is left: %v: delete it", err))
	}
	p.folder = workspace.Checkout{}
}

// change is a task with what git knows of its commit.
type change struct {
	Task
	before, after string
	// deleted are the test files that the commit removes.
	deleted []string
}

// checkout is a copy of the files before or after a change, set up. It lasts until the project's next one.
type checkout struct {
	*Project
	change change
	start  *workspace.State
}

func (p *Project) checkOut(ctx context.Context, c change, at string) (checkout, error) {
	if err := p.folder.Fill(ctx, p.Repository, at, p.PermissionFiles...); err != nil {
		return checkout{}, fmt.Errorf("copy the files of %.12s: %w", at, err)
	}
	if p.Setup != "" {
		result, err := check.Check{Command: p.Setup, Timeout: p.Check.Timeout}.Run(ctx, p.folder.Dir())
		if err != nil {
			return checkout{}, err
		} else if !result.Passed {
			return checkout{}, unfit{SetupFails, lastWords(result)}
		}
	}
	start, err := p.folder.State(ctx, nil)
	return checkout{p, c, start}, err
}

// checkWith returns the project's check, with these of the task's tests in place for as long as it runs.
func (c checkout) checkWith(tests []string) check.Check {
	var paths []string
	for _, file := range tests {
		paths = append(paths, strings.TrimPrefix(file, c.folder.Prefix()))
	}
	with := c.Check
	with.Env = []string{testsVariable + "=" + strings.Join(paths, "\n")}
	with.Stage = func(ctx context.Context) (func() error, error) { return c.stage(ctx, tests) }
	return with
}

// stage sets the agent's own edits to tests aside too, so that no pass rests on them.
func (c checkout) stage(ctx context.Context, tests []string) (undo func() error, err error) {
	now, err := c.folder.State(ctx, c.start)
	if err != nil {
		return nil, err
	}
	commits := map[string]string{}
	for _, file := range slices.Concat(onlyTests(workspace.Compare(c.start, now).Paths()), c.change.Tests) {
		commits[file] = c.change.before
	}
	for _, file := range slices.Concat(tests, c.change.deleted) {
		commits[file] = c.change.after
	}
	return c.folder.Swap(ctx, commits)
}

// test runs the check several times. Runs that disagree make the commit unfit.
func (c checkout) test(ctx context.Context, tests []string, times int) (check.Result, error) {
	first, err := c.checkWith(tests).Run(ctx, c.folder.Dir())
	if err != nil || times == 1 {
		return first, err
	}
	next, err := c.test(ctx, tests, times-1)
	switch {
	case err != nil || first.Passed == next.Passed:
		return next, err
	case first.Passed:
		return next, unfit{Flaky, lastWords(next)}
	}
	return first, unfit{Flaky, lastWords(first)}
}

// verify returns an unfit unless the tests pass after the change and fail before it. Its copy is of the files before.
func (p *Project) verify(ctx context.Context, c change, times int) (checkout, error) {
	after, err := p.checkOut(ctx, c, c.after)
	if err != nil {
		return checkout{}, err
	}
	if result, err := after.test(ctx, c.Tests, times); err != nil {
		return checkout{}, err
	} else if !result.Passed {
		return checkout{}, unfit{FailsAfter, lastWords(result)}
	}
	before, err := p.checkOut(ctx, c, c.before)
	if err != nil {
		return checkout{}, err
	}
	result, err := before.test(ctx, c.Tests, times)
	if err == nil && result.Passed {
		err = unfit{reason: PassesBefore}
	}
	return before, err
}

func onlyTests(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !testfile.Is(file) })
}

// lastWords says in one line how a command failed.
func lastWords(r check.Result) string {
	if r.Output == "" {
		return "it " + r.Ending()
	}
	return fmt.Sprintf("it %s: %s", r.Ending(), redact.Ends(strings.Join(strings.Fields(r.Output), " "), 240))
}

// unfit is why a commit is no task.
type unfit struct {
	reason Reason
	detail string
}

func (u unfit) Error() string {
	if u.detail == "" {
		return reasons[u.reason].says
	}
	return fmt.Sprintf("%s (%s)", reasons[u.reason].says, u.detail)
}

func isUnfit(err error) (unfit, bool) { return errors.AsType[unfit](err) }
