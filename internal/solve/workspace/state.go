package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// State describes every file that git does not ignore, in submodules and nested repositories too.
// It holds no content until a Backup saves that.
type State struct {
	files        map[string]file
	repositories []string
	// folders has the permissions of the folders that hold the files.
	folders realFolders
}

// State records the tree as it is now. The files of an earlier one, which may be nil, count even if git has
// come to ignore them.
func (t Tree) State(ctx context.Context, earlier *State) (*State, error) {
	listed, err := t.list(ctx)
	if err != nil {
		return nil, err
	}
	if earlier == nil {
		earlier = &State{}
	}
	for name, f := range earlier.files {
		if _, found := listed.tracked[name]; !found && !f.ignored {
			listed.tracked[name] = false
		}
	}
	s := &State{map[string]file{}, listed.repositories, realFolders{}}
	for name, tracked := range listed.tracked {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if !s.folders.has(t, path.Dir(name)) {
			continue
		}
		f, err := look(t.path(name), earlier.files[name])
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		if f.tracked = tracked; err == nil && (f.isRegular() || f.isLink()) {
			s.files[name] = f
		}
	}
	return s, nil
}

// Has reports whether there is a file at a path.
func (s *State) Has(name string) bool { return s.files[name].exists }

// Tracks reports whether the file at a path is in git's index.
func (s *State) Tracks(name string) bool { return s.files[name].tracked }

// Ignores reports whether a path lies where git does not look. Only a Copy's state has any such.
func (s *State) Ignores(name string) bool { return s.files[name].ignored }

// Paths lists the files, in order.
func (s *State) Paths() []string { return Compare(&State{}, s).Paths() }

// LinksOut lists the symbolic links that lead out of a tree, in order.
func (s *State) LinksOut(t Tree) []string {
	return slices.DeleteFunc(s.Paths(), func(name string) bool { return s.files[name].leadsOutOf(t, name) == "" })
}

// Backup holds the content of files in a temporary folder that only the user can read. The zero value is ready.
type Backup struct{ dir string }

// Save copies the wanted files of a state, which can then be compared and written however the tree changes.
// Call it before the tree does.
func (b *Backup) Save(ctx context.Context, s *State, wanted func(name string) bool) error {
	for name, f := range s.files {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if !f.isRegular() || f.source == "" || !wanted(name) {
			continue
		}
		saved, err := b.save(f)
		if errors.Is(err, errChanged) {
			// An editor or a server is writing it, and its newer state is as good.
			if f, err = look(f.source, file{}); err == nil {
				saved, err = b.save(f)
			}
		}
		if err != nil {
			return fmt.Errorf("back up %s: %w", name, err)
		}
		f.source = saved
		s.files[name] = f
	}
	return nil
}

func (b *Backup) save(f file) (path string, err error) {
	if b.dir == "" {
		if b.dir, err = makeTemp("effort-backup-"); err != nil {
			return "", err
		}
	}
	path = filepath.Join(b.dir, fmt.Sprintf("%x", f.sum.Bytes()))
	if _, err := os.Lstat(path); err == nil {
		return path, nil
	}
	if err := f.fill(path, os.O_CREATE); err != nil {
		_ = os.Remove(path) // Half a file must not pass for saved.
		return "", err
	}
	return path, nil
}

// Remove deletes what was saved.
func (b *Backup) Remove() error { return os.RemoveAll(b.dir) }

func makeTemp(prefix string) (dir string, err error) {
	err = write(func() error {
		if dir, err = os.MkdirTemp("", prefix); err == nil {
			// Git and the clients name it without links.
			dir, err = filepath.EvalSymlinks(dir)
		}
		return err
	})
	return dir, err
}

// Change is what differs between two states.
type Change struct {
	from, to *State
	names    []string
}

// Compare returns the change that turns one state into another.
func Compare(from, to *State) Change {
	c := Change{from: from, to: to}
	for name, f := range to.files {
		if !f.same(from.files[name]) {
			c.names = append(c.names, name)
		}
	}
	for name := range from.files {
		if !to.Has(name) {
			c.names = append(c.names, name)
		}
	}
	slices.Sort(c.names)
	return c
}

// Only returns a part of the change.
func (c Change) Only(wanted func(name string) bool) Change {
	c.names = slices.DeleteFunc(slices.Clone(c.names), func(name string) bool { return !wanted(name) })
	return c
}

// Without returns the rest of the change.
func (c Change) Without(unwanted func(name string) bool) Change {
	return c.Only(func(name string) bool { return !unwanted(name) })
}

// Reversed returns the change that undoes this one.
func (c Change) Reversed() Change { return Change{c.to, c.from, c.names} }

// Empty reports whether the change does nothing.
func (c Change) Empty() bool { return len(c.names) == 0 }

// Paths lists the changed files in order, without empty folders and a new repository's own files.
func (c Change) Paths() []string {
	return append([]string{}, c.Only(func(name string) bool {
		return !strings.Contains(name, "/.git/") && (c.from.Has(name) || !c.to.files[name].mode.IsDir())
	}).names...)
}
