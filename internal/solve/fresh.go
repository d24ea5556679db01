package solve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"effort/internal/solve/check"
	"effort/internal/solve/workspace"
)

var errNotApplied = errors.New("the work is not applied")

// inWorkdir does work in the user's folder, or with Fresh in a copy of its original state that lasts as long.
func (s *solver) inWorkdir(ctx context.Context, work func(workdir) error) error {
	if !s.Fresh {
		return work(workdir{Tree: s.tree})
	}
	copied, err := s.tree.Copy(ctx, s.start, s.PermissionFiles...)
	if err != nil {
		return fmt.Errorf("copy the project: %w: mend that, or leave --fresh out", err)
	}
	err = work(workdir{copied.Tree, copied})
	if slices.Contains(s.outcome.Kept, copied.Root()) {
		return err
	}
	if err := copied.Remove(); err != nil {
		s.Progress(fmt.Sprintf("a copy of your files is left: %v: delete it", err))
	}
	return err
}

// keep saves a copy from removal, which needs no free space, and returns the error that names it.
func (s *solver) keep(copied *workspace.Copy, why error) error {
	s.outcome.Kept = append(s.outcome.Kept, copied.Root())
	if errors.Is(why, workspace.ErrNotRestored) {
		return fmt.Errorf("%w. The whole work is kept in %s", why, copied.Root())
	}
	return fmt.Errorf("%w, and your files are as they were (%w). It is kept in %s: copy what you want from there", errNotApplied, why, copied.Root())
}

// bringBack applies passing work to the user's folder, where the check has the last word. What the agent wrote to
// ignored paths is mostly built or installed, and tied to the copy, so it comes only if the check needs it.
func (s *solver) bringBack(ctx context.Context, from *workspace.Copy, work *workspace.State) error {
	whole := workspace.Compare(s.base, work).Without(func(name string) bool { return work.Ignores(name) && s.isByProduct(name) })
	seen, ignored := whole.Without(work.Ignores), whole.Only(work.Ignores)
	if ctx.Err() != nil {
		return s.keep(from, context.Cause(ctx))
	}
	if err := s.tree.Apply(seen); err != nil {
		return s.keep(from, err)
	}
	s.outcome.FilesChanged = seen.Paths()
	result, err := s.checkAtHome(ctx, from)
	if err == nil && !result.Passed && len(ignored.Paths()) > 0 {
		return s.bringIgnored(ctx, from, work, whole)
	}
	if err == nil && !result.Passed && !ignored.Empty() && s.tree.Apply(ignored) == nil {
		// These are empty folders.
		result, err = s.checkAtHome(ctx, from)
	}
	if err := s.confirm(from, result, err); err != nil {
		return err
	}
	s.keepIgnored(from, ignored)
	return nil
}

// bringIgnored completes a change whose other files are applied. If it cannot, it takes those back.
func (s *solver) bringIgnored(ctx context.Context, from *workspace.Copy, work *workspace.State, whole workspace.Change) error {
	s.Progress("the check fails without the agent's files in ignored paths, so they are applied too")
	err := s.tree.Apply(whole.Only(work.Ignores))
	if err == nil {
		s.outcome.FilesChanged = whole.Paths()
		result, err := s.checkAtHome(ctx, from)
		return s.confirm(from, result, err)
	}
	if undo := s.tree.Apply(whole.Without(work.Ignores).Reversed()); undo != nil {
		return s.keep(from, fmt.Errorf("only a part of the work is applied (%w), and %w (%w)", err, workspace.ErrNotRestored, undo))
	}
	s.outcome.FilesChanged = []string{}
	return s.keep(from, err)
}

func (s *solver) keepIgnored(from *workspace.Copy, ignored workspace.Change) {
	names := ignored.Paths()
	if len(names) == 0 {
		return
	}
	folder, err := ignored.Keep()
	if err != nil {
		folder = from.Root()
	}
	s.outcome.Kept = append(s.outcome.Kept, folder)
	s.Progress(fmt.Sprintf("what the agent wrote to ignored paths (%s) is not applied, but kept in %s", some(names), folder))
}

func (s *solver) checkAtHome(ctx context.Context, from *workspace.Copy) (check.Result, error) {
	s.Progress("the passing change is applied: running the check in your folder")
	defer from.Hide()()
	return s.check.Run(ctx, s.Dir)
}

// confirm keeps the copy unless the check passed in the user's folder too: the pass may rest on work that is no file's
// content, such as a commit.
func (s *solver) confirm(from *workspace.Copy, result check.Result, err error) error {
	switch {
	case err != nil:
		// Its own advice, such as to start over, no longer holds.
		cause, _, _ := strings.Cut(err.Error(), ": ")
		err = fmt.Errorf("the change is applied, but not checked in your folder (%s): run the check yourself", cause)
	case !result.Passed:
		err = fmt.Errorf("the change is applied, but together with your own edits and ignored files the check %s: run it to see why", result.Ending())
	default:
		return nil
	}
	s.outcome.Kept = append(s.outcome.Kept, from.Root())
	return fmt.Errorf("%w. The copy in which it passed is kept in %s", err, from.Root())
}

// some names a few of many paths.
func some(names []string) string {
	if len(names) > 3 {
		return fmt.Sprintf("%s and %d more", some(names[:3]), len(names)-3)
	}
	return strings.Join(names, ", ")
}
