package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

var identity = []string{
	"GIT_AUTHOR_NAME=effort", "GIT_AUTHOR_EMAIL=effort@localhost", "GIT_COMMITTER_NAME=effort", "GIT_COMMITTER_EMAIL=effort@localhost",
}

// Snapshot names a commit or a tree in git's objects.
type Snapshot string

// Snapshot copies every file that git does not ignore into its objects, so it is only for a repository of our own.
// In the user's, take a State.
func (t Tree) Snapshot(ctx context.Context) (Snapshot, error) {
	scratch, err := os.MkdirTemp("", "effort-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	// The real index knows the files that are tracked though ignored, and saves reading those that did not change.
	index, err := t.gitPath(ctx, "index")
	if err != nil {
		return "", err
	}
	copied := filepath.Join(scratch, "index")
	if err := copyFile(index, copied); err != nil {
		return "", err
	}
	env := []string{"GIT_INDEX_FILE=" + copied}
	if _, err := t.git(ctx, env, "add", "--all"); err != nil {
		return "", err
	}
	id, err := t.git(ctx, env, "write-tree")
	return Snapshot(id), err
}

func (t Tree) gitPath(ctx context.Context, name string) (string, error) {
	path, err := t.git(ctx, nil, "rev-parse", "--git-path", name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.root, path)
	}
	return path, err
}

// copyFile copies a file if it exists. It keeps the time, by which git tells which index entries it can trust.
func copyFile(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
