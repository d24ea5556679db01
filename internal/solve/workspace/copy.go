package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

var identity = []string{
	"GIT_AUTHOR_NAME=effort", "GIT_AUTHOR_EMAIL=effort@localhost", "GIT_COMMITTER_NAME=effort", "GIT_COMMITTER_EMAIL=effort@localhost",
}

// Copy is a git worktree in a temporary folder.
type Copy struct {
	Tree
	origin Tree
}

// Copy checks a snapshot out in a new worktree, as a commit on top of HEAD and on no branch. Remove it after use.
// The ignored files are copied too, from the root and from Dir, where they exist.
func (t Tree) Copy(ctx context.Context, from Snapshot, ignored ...string) (*Copy, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "Uncommitted work", string(from)}
	// A new repository has no HEAD.
	if head, err := t.git(ctx, nil, "rev-parse", "--verify", "HEAD"); err == nil {
		args = append(args, "-p", head)
	}
	commit, err := t.git(ctx, identity, args...)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "effort-solve-")
	if err != nil {
		return nil, err
	}
	c := &Copy{Tree{dir, t.prefix}, t}
	if err := c.fill(ctx, commit, ignored); err != nil {
		return nil, errors.Join(err, c.Remove())
	}
	return c, nil
}

func (c *Copy) fill(ctx context.Context, commit string, ignored []string) error {
	if _, err := c.origin.git(ctx, nil, "worktree", "add", "--quiet", "--detach", c.root, commit); err != nil {
		return err
	}
	for _, folder := range []string{"", c.prefix} {
		for _, file := range ignored {
			path := filepath.Join(folder, file)
			if _, err := os.Lstat(filepath.Join(c.root, path)); err == nil {
				continue
			}
			if err := copyFile(filepath.Join(c.origin.root, path), filepath.Join(c.root, path)); err != nil {
				return err
			}
		}
	}
	return os.MkdirAll(c.Dir(), 0o700)
}

// Remove deletes the worktree and git's note of it.
func (c *Copy) Remove() error {
	// Build tools leave folders that even their owner may not empty.
	_ = filepath.WalkDir(c.root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) //nolint:gosec // A folder needs its search bit.
		}
		return nil
	})
	err := os.RemoveAll(c.root)
	// This fails only for a worktree that git never came to know.
	_, _ = c.origin.git(context.Background(), nil, "worktree", "remove", "--force", "--force", c.root)
	return err
}

// Apply makes the change between two snapshots to the files as they are now, wholly or not at all, and cannot be
// interrupted. If it clashes with what the user has done since, the error names a patch that holds it.
func (t Tree) Apply(from, to Snapshot) error {
	if from == to {
		return nil
	}
	ctx := context.Background()
	patch, err := t.gitPath(ctx, fmt.Sprintf("effort-solve-%.12s.patch", to))
	if err != nil {
		return err
	}
	if _, err := t.git(ctx, nil, "diff-tree", "--patch", "--binary", "--output="+patch, string(from), string(to)); err != nil {
		return err
	}
	if _, err := t.git(ctx, nil, "apply", "--whitespace=nowarn", patch); err != nil {
		return fmt.Errorf("the passing change clashes with your files, which are untouched (%w): merge it with `git apply --reject %s`", err, patch)
	}
	return os.Remove(patch)
}
