package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
)

// Keep writes the files as the change leaves them to a new temporary folder, and returns that.
func (c Change) Keep() (string, error) {
	dir, err := makeTemp("effort-kept-")
	if err != nil {
		return "", err
	}
	if err := c.to.place(context.Background(), Tree{root: dir}, c.names); err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return dir, nil
}

// Diff returns the change as a patch, for reading. It leaves out large files.
func (c Change) Diff(ctx context.Context) (string, error) {
	dir, err := makeTemp("effort-diff-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	names := c.Only(func(name string) bool { return max(c.from.files[name].size, c.to.files[name].size) < large }).Paths()
	for side, s := range map[string]*State{"a": c.from, "b": c.to} {
		if err := s.place(ctx, Tree{root: filepath.Join(dir, side)}, names); err != nil {
			return "", err
		}
	}
	// Git exits with 1 when it finds a difference.
	patch, err := Tree{root: dir}.git(ctx, nil, "diff", "--no-index", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv", "a", "b")
	if patch != "" {
		err = nil
	}
	return patch, err
}

// Small reports whether Diff would show a file.
func (s *State) Small(name string) bool { return s.files[name].size < large }

// place writes files of the state, with their times, to a tree that does not have them.
func (s *State) place(ctx context.Context, t Tree, names []string) error {
	if err := makeFolders(t.root); err != nil {
		return err
	}
	for _, name := range names {
		f, at := s.files[name], t.path(name)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if f.source == "" {
			continue
		}
		err := s.folders.createAll(t, path.Dir(name))
		if err == nil {
			err = f.create(at)
		}
		if err == nil && f.isRegular() {
			err = write(func() error { return os.Chtimes(at, f.modified, f.modified) })
		}
		if err != nil {
			return fmt.Errorf("copy %s: %w", name, err)
		}
	}
	return nil
}

func makeFolders(path string) error {
	return write(func() error { return os.MkdirAll(path, 0o777) }) //nolint:gosec // The umask decides, and the temporary folder above is private.
}
