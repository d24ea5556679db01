package bench

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"effort/internal/solve/workspace"
)

// runsToTrust is how often the tests must give the same answer, before a commit and after it.
const runsToTrust = 2

var proseExtensions = []string{".md", ".mdx", ".rst", ".adoc"}

// Search bounds the look through a history.
type Search struct {
	// Limit is the number of tasks at which to stop.
	Limit int
	// MaxFiles is the most files that a task's commit may change.
	MaxFiles int
}

// Mine looks for tasks, newest first, and calls no model. Known tasks keep the user's edits, and are not tested again
// if the commands are the same. What was found before an error is returned with it.
func (p *Project) Mine(ctx context.Context, search Search, known Tasks) (Found, error) {
	found := Found{Tasks: []Task{}, LeftOut: []LeftOut{}}
	if known.Check == p.Check.Command && known.Setup == p.Setup {
		found.Tasks = append(found.Tasks, known.List...)
	}
	history, err := p.Repository.History(ctx)
	if err != nil {
		return found, fmt.Errorf("read the history: %w", err)
	}
	for _, commit := range history {
		same := func(t Task) bool { return strings.HasPrefix(commit.ID, t.ID()) }
		if slices.ContainsFunc(found.Tasks, same) {
			continue
		}
		if found.usable() >= search.Limit {
			found.NotRead++
			continue
		}
		subject := subjectOf(commit.Message)
		task, err := p.examine(ctx, commit, search.MaxFiles)
		if why, is := isUnfit(err); is {
			found.LeftOut = append(found.LeftOut, LeftOut{commit.ID, subject, why.reason, why.detail})
			p.Progress(fmt.Sprintf("%.12s %.60q is left out: %v", commit.ID, subject, why))
			continue
		} else if err != nil {
			return found, err
		}
		if i := slices.IndexFunc(known.List, same); i >= 0 {
			task.Prompt, task.Skip = known.List[i].Prompt, known.List[i].Skip
		}
		found.Tasks = append(found.Tasks, task)
		p.Progress(fmt.Sprintf("%.12s %.60q is task %d", commit.ID, subject, len(found.Tasks)))
	}
	return found, nil
}

// examine makes a task of a commit, or returns an unfit.
func (p *Project) examine(ctx context.Context, commit workspace.Commit, maxFiles int) (Task, error) {
	c, files, err := p.read(ctx, commit)
	switch {
	case err != nil:
		return Task{}, err
	case len(c.Tests) == 0:
		return Task{}, unfit{reason: NoTests}
	case !slices.ContainsFunc(without(files, onlyTests(files)), isCode):
		return Task{}, unfit{reason: NoCode}
	case len(files) > maxFiles:
		return Task{}, unfit{TooLarge, fmt.Sprintf("it changes %d", len(files))}
	case c.Prompt == "":
		return Task{}, unfit{reason: NoMessage}
	}
	before, err := p.verify(ctx, c, runsToTrust)
	if err != nil {
		return Task{}, err
	}
	return p.split(ctx, before)
}

// read returns a commit as a change, and all the files that it touches.
func (p *Project) read(ctx context.Context, commit workspace.Commit) (change, []string, error) {
	switch {
	case len(commit.Parents) == 0:
		return change{}, nil, unfit{reason: NoParent}
	case len(commit.Parents) > 1:
		return change{}, nil, unfit{reason: Merge}
	}
	before, after := commit.Parents[0], commit.ID
	written, deleted, err := p.Repository.Touched(ctx, before, after)
	task := Task{Commit: commit.ID, Prompt: strings.ToValidUTF8(commit.Message, "?"), Tests: onlyTests(written)}
	return change{task, before, after, onlyTests(deleted)}, slices.Concat(written, deleted), err
}

// split gives a task's check a half of its tests that by itself fails before the commit and passes after it. One half
// may need a helper in the other, and could then never pass. Where neither will do, the check gets them all.
func (p *Project) split(ctx context.Context, before checkout) (Task, error) {
	c := before.change
	if c.CheckTests, c.UpperBound = c.Tests, true; len(c.Tests) == 1 {
		return c.Task, nil
	}
	// Taking turns gives each half some of every folder's files.
	var halves [2][]string
	for i, file := range c.Tests {
		halves[i%2] = append(halves[i%2], file)
	}
	var failing [][]string
	for _, half := range halves {
		if result, err := before.test(ctx, half, 1); err != nil {
			return Task{}, err
		} else if !result.Passed {
			failing = append(failing, half)
		}
	}
	after, err := p.checkOut(ctx, c, c.after)
	if err != nil {
		return Task{}, err
	}
	for _, half := range failing {
		if result, err := after.test(ctx, half, 1); err != nil || result.Passed {
			c.CheckTests, c.UpperBound = half, len(failing) == 1
			return c.Task, err
		}
	}
	return c.Task, nil
}

func subjectOf(message string) string {
	subject, _, _ := strings.Cut(message, "\n")
	return subject
}

func isCode(file string) bool {
	return !slices.Contains(proseExtensions, strings.ToLower(path.Ext(file)))
}
