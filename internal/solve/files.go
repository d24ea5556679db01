package solve

import (
	"context"
	"errors"
	"fmt"

	"effort/internal/solve/workspace"
)

// files is what a run knows of the user's.
type files struct {
	tree   workspace.Tree
	backup workspace.Backup
	// base is the tree before any work, and start is where the rungs begin, with any test that was written first.
	// Both are nil where the files cannot be read, which --fresh and protection do not allow.
	base, start *workspace.State
	// byProducts are the untracked files that the check writes, and touched those that changed while an agent ran.
	byProducts, touched map[string]bool
	// newTests were written for this run, and are protected.
	newTests []string
}

// workdir is where a seat works.
type workdir struct {
	workspace.Tree
	// copy is nil in the user's own folder.
	copy *workspace.Copy
}

var errUnread = errors.New("the files cannot be recorded")

// mustSee reports whether the run cannot go on without seeing the files.
func (s *solver) mustSee() bool { return s.Fresh || s.TestFirst || len(s.Protect) > 0 }

func (s *solver) openTree(ctx context.Context) (err error) {
	s.byProducts, s.touched = map[string]bool{}, map[string]bool{}
	if s.tree, err = workspace.Open(ctx, s.Dir); err != nil && s.Fresh && ctx.Err() == nil {
		return fmt.Errorf("--fresh needs a git repository that it can copy (%w): mend that, or leave --fresh out", err)
	}
	var protected *workspace.State
	// With Fresh, no ignored file of the user's is ever written.
	if len(s.Protect) > 0 && !s.Fresh {
		protected = s.tree.Ignored(ctx, s.isProtected)
	}
	s.base, err = s.tree.State(ctx, protected)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && s.mustSee():
		return fmt.Errorf("%w (%w): mend that, or leave out --fresh, --protect and --test-first", errUnread, err)
	case err != nil:
		s.Progress(fmt.Sprintf("changes to files will not be seen: %v", err))
	}
	return nil
}

// noteByProducts follows a run of the check before any work. What that leaves behind is not the agent's.
func (s *solver) noteByProducts(ctx context.Context, at workdir) error {
	now, err := s.state(ctx, at)
	if now == nil {
		return err
	}
	for _, name := range workspace.Compare(s.base, now).Without(s.base.Tracks).Paths() {
		s.byProducts[name] = true
	}
	if at.copy == nil {
		s.base = now
	}
	return nil
}

func (s *solver) isByProduct(name string) bool { return s.byProducts[name] }

func (s *solver) saveBase(ctx context.Context) error {
	if s.start = s.base; s.base == nil {
		return nil
	}
	s.reportIdlePatterns()
	if links := s.base.LinksOut(s.tree); s.Fresh && len(links) > 0 {
		s.Progress(fmt.Sprintf("what a rung writes through a link that leads out of the project (%s) cannot be discarded", some(links)))
	}
	if err := s.back(ctx, s.base); err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w: free some space in the temporary folder, or leave --fresh out", err)
	}
	return context.Cause(ctx)
}

// back saves the content that the run may need again. In the user's own folder it can do without.
func (s *solver) back(ctx context.Context, state *workspace.State) error {
	err := s.backup.Save(ctx, state, func(name string) bool {
		return !state.Ignores(name) && (s.Fresh || s.shapesCheck(name) || s.Judge && state.Small(name))
	})
	if !s.Fresh {
		return nil
	}
	return err
}

func (s *solver) dropBackup() {
	if err := s.backup.Remove(); err != nil {
		s.Progress(fmt.Sprintf("a copy of your files is left: %v: delete it", err))
	}
}

// state is nil without an error where the files cannot be read and the run can do without.
func (s *solver) state(ctx context.Context, at workdir) (now *workspace.State, err error) {
	switch {
	case s.base == nil:
		return nil, nil
	case at.copy != nil:
		now, err = at.copy.State(ctx)
	default:
		now, err = at.State(ctx, s.base)
	}
	switch {
	case err == nil:
		return now, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case s.mustSee():
		return nil, fmt.Errorf("%w: %w", errUnread, err)
	}
	s.Progress(fmt.Sprintf("changes to files will not be seen: %v", err))
	s.base = nil
	return nil, nil
}

// watch has an agent take a turn, and returns the state that it left, also when the turn failed.
func (s *solver) watch(ctx context.Context, at workdir, turn func() error) (*workspace.State, error) {
	before, err := s.start, error(nil)
	if at.copy == nil {
		if before, err = s.state(ctx, at); err != nil {
			return nil, err
		}
	}
	failure := turn()
	// An interrupted run still says what it changed.
	ctx = context.WithoutCancel(ctx)
	after, err := s.state(ctx, at)
	if after == nil {
		return nil, errors.Join(failure, err)
	}
	if err := s.back(ctx, after); err != nil {
		return nil, errors.Join(failure, fmt.Errorf("%w: %w", errUnread, err))
	}
	for _, name := range workspace.Compare(before, after).Paths() {
		s.touched[name] = true
	}
	s.outcome.TestsChanged = s.testEdits(after).Paths()
	if at.copy == nil {
		s.outcome.FilesChanged = s.agentsChange(s.base, after).Paths()
	}
	return after, failure
}

// agentsChange leaves out what the check or the user changed between the agent's turns.
func (s *solver) agentsChange(from, to *workspace.State) workspace.Change {
	return workspace.Compare(from, to).Only(func(name string) bool { return s.touched[name] })
}
