package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Copy is a tree in a temporary folder that only the user can read.
type Copy struct {
	Tree
	origin Tree
	// ours are the paths that were made for the copy, and are no part of the work in it.
	ours []string
	// from is what it was made from.
	from *State
}

// Copy writes a saved state to a new folder. Each repository in it is a new one that reads the original's history,
// so what is committed or stashed there stays there. The ignored files are copied too, from the root and from Dir,
// where they exist. Remove it after use.
func (t Tree) Copy(ctx context.Context, from *State, ignored ...string) (*Copy, error) {
	dir, err := makeTemp("effort-solve-")
	if err != nil {
		return nil, err
	}
	c := &Copy{Tree: Tree{root: dir, prefix: t.prefix}, origin: t, from: from}
	if err := c.fill(ctx, ignored); err != nil {
		return nil, errors.Join(err, c.Remove())
	}
	return c, nil
}

func (c *Copy) fill(ctx context.Context, ignored []string) error {
	copied := State{files: map[string]file{}, folders: c.from.folders}
	for name, f := range c.from.files {
		// From the copy, a relative link would lead into the temporary folder.
		f.target = cmp.Or(f.leadsOutOf(c.origin, name), f.target)
		copied.files[name] = f.moved(c.origin, c.Tree)
	}
	if err := copied.place(ctx, c.Tree, slices.Sorted(maps.Keys(copied.files))); err != nil {
		return err
	}
	for _, folder := range c.from.repositories {
		if original := (Tree{root: c.origin.path(folder)}); exists(original.path(".git")) || folder == "" {
			c.ours = append(c.ours, path.Join(folder, ".git"))
			if err := (Tree{root: c.path(folder)}).borrowHistory(ctx, original); err != nil {
				return err
			}
		}
	}
	for _, name := range ignored {
		for _, name := range []string{name, path.Join(c.prefix, name)} {
			if err := c.bring(name); err != nil {
				return err
			}
		}
	}
	return makeFolders(c.Dir())
}

// bring copies an ignored file, if the original has it.
func (c *Copy) bring(name string) error {
	if exists(c.path(name)) || !exists(c.origin.path(name)) {
		return nil
	}
	c.ours = append(c.ours, name)
	return write(func() error { return copyFile(c.origin.path(name), c.path(name)) })
}

// borrowHistory makes a repository with another's objects, references, index and settings.
func (t Tree) borrowHistory(ctx context.Context, original Tree) error {
	about, err := original.git(ctx, nil, "rev-parse", "--show-object-format", "--git-common-dir")
	if err != nil {
		return err
	}
	format, common, _ := strings.Cut(about, "\n")
	if !filepath.IsAbs(common) {
		common = original.path(common)
	}
	refs, err := original.pipeGit(ctx, nil, "", "for-each-ref", "--format=create %(refname) %(objectname)", "refs/heads", "refs/tags", "refs/remotes")
	if err != nil {
		return err
	}
	index, err := original.pipeGit(ctx, nil, "", "ls-files", "-z", "--stage")
	if err != nil {
		return err
	}
	// A new repository has no HEAD.
	if head, err := original.git(ctx, nil, "rev-parse", "--verify", "HEAD"); err == nil {
		refs = "option no-deref\nupdate HEAD " + head + "\n" + refs
	}

	git := func(input string, args ...string) func() error {
		return func() error {
			_, err := t.pipeGit(ctx, nil, input, args...)
			return err
		}
	}
	copied := func(name string) func() error {
		return func() error { return copyFile(filepath.Join(common, name), t.path(".git/"+name)) }
	}
	for _, step := range []func() error{
		func() error { return makeFolders(t.root) },
		git("", "-c", "init.defaultBranch=effort-solve", "init", "--quiet", "--template=", "--object-format="+format),
		func() error {
			return os.WriteFile(t.path(".git/objects/info/alternates"), []byte(filepath.Join(common, "objects")+"\n"), 0o600)
		},
		copied("shallow"), copied("info/exclude"), copied("info/attributes"),
		git(refs, "update-ref", "--stdin"),
		git(index, "update-index", "-z", "--index-info"),
		git("", "config", "core.hooksPath", filepath.Join(common, "hooks")),
		git("", "config", "include.path", filepath.Join(common, "config")),
	} {
		if err := write(step); err != nil {
			return err
		}
	}
	return nil
}

// State records the copy as it is now, with what git ignores and with the whole of any new repository.
func (c *Copy) State(ctx context.Context) (*State, error) {
	if !exists(c.path(".git")) {
		return nil, errors.New("the copy's .git is gone")
	}
	s, err := c.Tree.State(ctx, c.from)
	if err != nil {
		return nil, err
	}
	for name, f := range c.from.files {
		// What could not be read was not copied, so its absence is no change.
		if f.source == "" && !s.Has(name) {
			s.files[name] = f
		}
	}
	for _, name := range c.ours {
		delete(s.files, name)
	}
	err = c.walk(ctx, "", func(name string, entry fs.DirEntry) (err error) {
		// A .git file points into the copy's own repository.
		if slices.Contains(c.ours, name) || entry.Name() == ".git" && !entry.IsDir() {
			return skip(entry)
		}
		f, listed := s.files[name]
		if !listed {
			if f, err = look(c.path(name), file{}); err != nil || !f.isRegular() && !f.isLink() && !isEmptyFolder(c.path(name), entry) {
				return err
			}
			repository, _, inGitFolder := strings.Cut(name, "/.git/")
			replacesFile := c.from.Has(name) && !c.from.Ignores(name)
			f.ignored = !replacesFile && (!inGitFolder || !slices.Contains(s.repositories, repository))
		}
		if was := c.from.files[name]; f.isLink() && f.target == was.leadsOutOf(c.origin, name) {
			f.target = was.target
		}
		s.files[name] = f.moved(c.Tree, c.origin)
		s.folders.has(c.Tree, path.Dir(name))
		return nil
	})
	return s, err
}

// Hide moves the copy away until show is called, so that a file which names its folder cannot seem to work.
func (c *Copy) Hide() (show func()) {
	hidden := c.root + "-hidden"
	_ = os.Rename(c.root, hidden) // Windows refuses while a file is open.
	return func() { _ = os.Rename(hidden, c.root) }
}

// Remove deletes the copy.
func (c *Copy) Remove() error { return removeAll(c.root) }

func removeAll(root string) error {
	// Build tools leave folders that even their owner may not empty.
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) //nolint:gosec // A folder needs its search bit.
		}
		return nil
	})
	return os.RemoveAll(root)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isEmptyFolder(path string, entry fs.DirEntry) bool {
	if !entry.IsDir() {
		return false
	}
	inside, err := os.ReadDir(path)
	return err == nil && len(inside) == 0
}

// copyFile copies a small file if it exists, through any link.
func copyFile(from, to string) error {
	content, err := os.ReadFile(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, content, 0o600))
}
