// Package workspace takes snapshots of a git working tree, and lets work be done on a copy and brought back.
// It never touches the user's index, branches or stash.
package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"effort/internal/support/proctree"
)

// Tree is a git working tree, seen from a folder in it.
type Tree struct {
	root, prefix string
}

// Snapshot names the content of every file that git does not ignore, committed or not.
type Snapshot string

// Open finds the working tree that holds dir.
func Open(ctx context.Context, dir string) (Tree, error) {
	found, err := Tree{root: dir}.git(ctx, nil, "rev-parse", "--show-toplevel", "--show-prefix")
	root, prefix, _ := strings.Cut(found, "\n")
	return Tree{root, prefix}, err
}

// Dir returns the folder that the tree is seen from.
func (t Tree) Dir() string { return filepath.Join(t.root, t.prefix) }

// Snapshot records the tree as it is now.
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

// Diff returns the change between two snapshots, for reading.
func (t Tree) Diff(ctx context.Context, from, to Snapshot) (string, error) {
	return t.git(ctx, nil, "diff-tree", "--patch", string(from), string(to))
}

func (t Tree) gitPath(ctx context.Context, name string) (string, error) {
	path, err := t.git(ctx, nil, "rev-parse", "--git-path", name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.root, path)
	}
	return path, err
}

// git runs none of the repository's hooks, and returns the output without its last line end.
func (t Tree) git(ctx context.Context, env []string, args ...string) (string, error) {
	var stdout bytes.Buffer
	var stderr proctree.Output
	cmd := exec.Command("git", append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.root, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	code, err := proctree.Run(ctx, cmd)
	if err == nil && code != 0 {
		err = fmt.Errorf("git %s: %s", args[0], strings.Join(strings.Fields(stderr.String()), " "))
	}
	return strings.TrimSuffix(stdout.String(), "\n"), err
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
