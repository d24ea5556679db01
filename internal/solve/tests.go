package solve

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"effort/internal/solve/testfile"
	"effort/internal/solve/workspace"
)

// checkScript matches the name of a script that is there to check, as opposed to code that a check names.
var checkScript = regexp.MustCompile(`(?i)^(?:[\w-]+[-_]|run)?(?:checks?|verify|tests?|ci)(?:[-_][\w-]+)?(?:\.\w+)?$`)

// runners are the commands that take from a file what they run, by that file's name in lower case.
var runners = map[string][]string{
	"makefile": {"make"}, "justfile": {"just"}, "taskfile.yml": {"task"}, "package.json": {"npm", "pnpm", "yarn", "bun"},
	"tox.ini": {"tox", "pytest"}, "pytest.ini": {"pytest"}, "noxfile.py": {"nox"},
}

var wildcard = regexp.MustCompile(`[*?[\]{}\\]`)

// CheckPatterns refuses a pattern for Job.Protect that can match nothing.
func CheckPatterns(patterns []string) error {
	for _, pattern := range patterns {
		if strings.TrimSpace(pattern) == "" || !doublestar.ValidatePattern(filepath.ToSlash(pattern)) {
			return fmt.Errorf(`%q is no pattern: give one such as "*_test.go" or "tests/**"`, pattern)
		}
	}
	return nil
}

// matches reports whether a pattern names a file or a folder above it. As in .gitignore, one with no slash holds at
// any depth. Any other starts from the user's folder or from the repository's root.
func (s *solver) matches(pattern, name string) bool {
	if inside, err := filepath.Rel(s.Dir, pattern); filepath.IsAbs(pattern) && err == nil {
		pattern = "./" + inside
	}
	pattern = strings.TrimSuffix(filepath.ToSlash(strings.TrimSpace(pattern)), "/")
	here, _ := filepath.Rel(s.tree.Root(), s.tree.Dir()) // It lies inside.
	starts := []string{wildcard.ReplaceAllString(filepath.ToSlash(here), `\$0`)}
	switch first, _, hasSlash := strings.Cut(pattern, "/"); {
	case first == "." || first == "..":
	case hasSlash:
		starts = append(starts, ".")
	default:
		starts = []string{"**"}
	}
	return slices.ContainsFunc(starts, func(start string) bool {
		return doublestar.MatchUnvalidated(path.Join(start, pattern), name) || doublestar.MatchUnvalidated(path.Join(start, pattern, "**"), name)
	})
}

func (s *solver) isProtected(name string) bool {
	return slices.Contains(s.newTests, name) || slices.ContainsFunc(s.Protect, func(pattern string) bool { return s.matches(pattern, name) })
}

func (s *solver) isTest(name string) bool {
	base := path.Base(name)
	return testfile.Is(name) || s.isProtected(name) || checkScript.MatchString(base) && strings.Contains(s.check.Command, base)
}

// shapesCheck reports whether a file is a test, or says what the check runs.
func (s *solver) shapesCheck(name string) bool {
	words := strings.FieldsFunc(s.check.Command, func(r rune) bool { return !unicode.IsLetter(r) })
	return s.isTest(name) || slices.ContainsFunc(runners[strings.ToLower(path.Base(name))], func(runner string) bool { return slices.Contains(words, runner) })
}

func (s *solver) reportIdlePatterns() {
	for _, pattern := range s.Protect {
		if !slices.ContainsFunc(s.base.Paths(), func(name string) bool { return s.matches(pattern, name) }) {
			s.Progress(fmt.Sprintf("--protect %q protects nothing: it matches no file that the agent is given", pattern))
		}
	}
}

// testEdits returns what the agent did to the tests that were there before the run.
func (s *solver) testEdits(work *workspace.State) workspace.Change {
	return s.agentsChange(s.base, work).Only(s.base.Has).Only(s.shapesCheck).Without(s.isByProduct)
}

// undoProtected returns the protected files that the agent edited. In the user's folder it puts them back, and keeps
// the edited ones, since the user may have made those edits meanwhile.
func (s *solver) undoProtected(at workdir, work *workspace.State) []string {
	if work == nil {
		return nil
	}
	edits := s.agentsChange(s.start, work).Only(s.start.Has).Only(s.isProtected).Without(s.isByProduct)
	names := edits.Paths()
	if len(names) == 0 {
		return nil
	}
	s.Progress("the attempt fails, because it edited protected files: " + some(names))
	s.feedback = "These files are protected, so the edit to them failed the attempt:\n" + quoteLines(names) + "\n"
	if at.copy == nil {
		if err := s.setAside(at, edits); err != nil {
			s.Progress(fmt.Sprintf("they could not be put back: %v", err))
			s.feedback += "Undo that edit. "
		} else {
			s.feedback += "It has been undone. "
		}
	}
	s.feedback += "Make the check pass without touching them."
	return names
}

func (s *solver) setAside(at workdir, edits workspace.Change) error {
	folder, err := edits.Keep()
	if err != nil {
		return err
	}
	// Only an empty folder goes: a deletion leaves nothing to keep.
	if os.Remove(folder) != nil {
		s.outcome.Kept = append(s.outcome.Kept, folder)
	}
	if err := at.Apply(edits.Reversed()); err != nil {
		return err
	}
	undone := edits.Only(func(name string) bool { return !slices.Contains(s.newTests, name) }).Paths()
	s.outcome.FilesChanged = slices.DeleteFunc(s.outcome.FilesChanged, func(name string) bool { return slices.Contains(undone, name) })
	return nil
}

// weighTestEdits follows a pass. It runs the check with the tests as they were, and clears the outcome's list of
// edited ones if that passes too. The error is a failure to put the agent's back.
func (s *solver) weighTestEdits(ctx context.Context, at workdir, work *workspace.State) error {
	if work == nil || len(s.outcome.TestsChanged) == 0 {
		return nil
	}
	edits := s.testEdits(work)
	folder, err := edits.Keep()
	if err != nil {
		return nil //nolint:nilerr // The edits stay listed.
	}
	s.Progress("tests were edited, so the check runs once with them as they were")
	if err = at.Apply(edits.Reversed()); err == nil {
		if result, err := s.check.Run(ctx, at.Dir()); err == nil && result.Passed {
			s.outcome.TestsChanged = []string{}
		}
		err = at.Apply(edits)
	} else if !errors.Is(err, workspace.ErrNotRestored) {
		err = nil
	}
	if err != nil && at.copy == nil {
		s.outcome.Kept = append(s.outcome.Kept, folder)
		return fmt.Errorf("the agent's edits to tests could not be put back (%w): copy them from %s", err, folder)
	}
	_ = os.RemoveAll(folder) // It is a spare.
	return nil
}
