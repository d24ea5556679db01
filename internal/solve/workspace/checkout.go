package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// maxPathArgs keeps a command line within every system's limit.
const maxPathArgs = 100

var identity = []string{
	"GIT_AUTHOR_NAME=effort", "GIT_AUTHOR_EMAIL=effort@localhost", "GIT_COMMITTER_NAME=effort", "GIT_COMMITTER_EMAIL=effort@localhost",
}

// Checkout is a temporary folder for the files of one commit at a time. The zero value is ready. Remove it after use.
type Checkout struct {
	Tree
	origin Tree
	// dir holds the tree, and beside it what is set aside.
	dir string
	// first is the commit that Fill made.
	first string
}

// Fill replaces all that the folder held with a commit's files, as a new repository with one commit and no link to the
// origin. The path stays the same, since build caches are often keyed by it. The current files are taken, from the
// root and from Dir, as they are in the origin now, so one that it no longer has is left out.
func (c *Checkout) Fill(ctx context.Context, origin Tree, commit string, current ...string) (err error) {
	if c.dir == "" {
		if c.dir, err = makeTemp("effort-bench-"); err != nil {
			return err
		}
	}
	c.Tree, c.origin = Tree{root: filepath.Join(c.dir, "project"), prefix: origin.prefix}, origin
	format, err := origin.git(ctx, nil, "rev-parse", "--show-object-format")
	if err != nil {
		return err
	}
	if err := errors.Join(removeAll(c.root), makeFolders(c.Dir())); err != nil {
		return err
	}
	if _, err := c.git(ctx, nil, "init", "--quiet", "--template=", "--object-format="+format); err != nil {
		return err
	}
	if err := c.writeFiles(ctx, commit, "--all"); err != nil {
		return err
	}
	for _, name := range current {
		for _, name := range []string{name, path.Join(c.prefix, name)} {
			if err := c.remove(name); err != nil {
				return err
			}
			if err := copyFile(origin.path(name), c.path(name)); err != nil {
				return err
			}
		}
	}
	if _, err := c.git(ctx, nil, "add", "--all", "--force"); err != nil {
		return err
	}
	// Housekeeping in the background would race with the folder's removal.
	env := append([]string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false"}, identity...)
	if _, err = c.git(ctx, env, "commit", "--quiet", "--no-gpg-sign", "--allow-empty", "-m", "Start"); err != nil {
		return err
	}
	c.first, err = c.git(ctx, nil, "rev-parse", "HEAD")
	return err
}

// Patch returns how the named files differ from those that Fill wrote, whatever has been staged or committed since.
func (c *Checkout) Patch(ctx context.Context, names []string) (string, error) {
	index := filepath.Join(c.dir, "index")
	defer os.Remove(index)
	env := []string{"GIT_INDEX_FILE=" + index}
	if _, err := c.git(ctx, env, "read-tree", c.first); err != nil {
		return "", err
	}
	list := strings.Join(append(slices.Clone(names), ""), "\x00")
	if _, err := c.pipeGit(ctx, env, list, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	return c.pipeGit(ctx, env, "", "diff-index", "--cached", "--patch", c.first)
}

// Swap makes each file as it is in a commit of the origin, which may be not there at all, until undo is called.
// The commits are listed by the files' paths. No trace of them enters the checkout's repository.
func (c *Checkout) Swap(ctx context.Context, commits map[string]string) (undo func() error, err error) {
	aside, err := os.MkdirTemp(c.dir, "aside-")
	if err != nil {
		return nil, err
	}
	moved, byCommit := map[string]string{}, map[string][]string{}
	for name, commit := range commits {
		byCommit[commit] = append(byCommit[commit], name)
		if (realFolders{}).has(c.Tree, path.Dir(name)) && exists(c.path(name)) {
			moved[name] = filepath.Join(aside, strconv.Itoa(len(moved)))
			if err := os.Rename(c.path(name), moved[name]); err != nil {
				return nil, err
			}
		}
	}
	for commit, names := range byCommit {
		for names := range slices.Chunk(names, maxPathArgs) {
			list, err := c.origin.git(ctx, literalPaths, append([]string{"ls-tree", "-r", "-z", "--name-only", commit, "--"}, names...)...)
			if err == nil && list != "" {
				err = c.writeFiles(ctx, commit, slices.AppendSeq([]string{"--"}, entries(list))...)
			}
			if err != nil {
				return nil, fmt.Errorf("copy the files of %.12s: %w", commit, err)
			}
		}
	}
	return func() (err error) {
		for name := range commits {
			err = errors.Join(err, c.remove(name))
		}
		for name, from := range moved {
			err = errors.Join(err, makeFolders(filepath.Dir(c.path(name))), os.Rename(from, c.path(name)))
		}
		return errors.Join(err, os.Remove(aside))
	}, nil
}

// Remove deletes the folder.
func (c *Checkout) Remove() error { return removeAll(c.dir) }

// writeFiles reads the origin's objects with the checkout's own git, so that nothing can be written beside them.
func (c *Checkout) writeFiles(ctx context.Context, commit string, which ...string) error {
	objects, err := c.origin.git(ctx, nil, "rev-parse", "--git-path", "objects")
	if err != nil {
		return err
	}
	if !filepath.IsAbs(objects) {
		objects = c.origin.path(objects)
	}
	index := filepath.Join(c.dir, "index")
	defer os.Remove(index)
	env := []string{"GIT_INDEX_FILE=" + index, "GIT_OBJECT_DIRECTORY=" + objects, "GIT_LFS_SKIP_SMUDGE=1"}
	if _, err := c.git(ctx, env, "read-tree", commit); err != nil {
		return err
	}
	_, err = c.git(ctx, env, append([]string{"checkout-index", "--force"}, which...)...)
	return err
}

// remove deletes a file and the folders that this empties. Of a link on the way to it, only the link goes.
func (c *Checkout) remove(name string) error {
	for !(realFolders{}).has(c.Tree, path.Dir(name)) {
		name = path.Dir(name)
	}
	if err := removeAll(c.path(name)); err != nil {
		return err
	}
	for name = path.Dir(name); name != path.Clean(c.prefix) && os.Remove(c.path(name)) == nil; {
		name = path.Dir(name)
	}
	return nil
}
