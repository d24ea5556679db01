package workspace

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxLoose bounds the files of a folder outside git, where nothing says which of them matter.
const maxLoose = 50_000

// isToolFolder reports whether a folder's name is that of one which tools fill.
func isToolFolder(name string) bool {
	return slices.Contains([]string{".git", ".hg", ".svn", ".jj", ".venv", "venv", "node_modules", "__pycache__"}, name)
}

// listing names the files that count. Some may be gone.
type listing struct {
	// tracked has every file, and is true for those in an index.
	tracked map[string]bool
	// repositories are the root, as "", then the submodules and nested repositories, outermost first.
	repositories []string
}

func (t Tree) list(ctx context.Context) (listing, error) {
	l := listing{tracked: map[string]bool{}}
	add := l.addRepository
	if !exists(t.path(".git")) {
		add = l.addLoose
	}
	err := add(ctx, t, "")
	return l, err
}

func (l *listing) addRepository(ctx context.Context, t Tree, folder string) error {
	repository := Tree{root: t.path(folder)}
	// Under a broken .git, git would answer for the repository above.
	env := []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(repository.root)}
	staged, err := repository.pipeGit(ctx, env, "", "ls-files", "-z", "--stage")
	if err != nil {
		return err
	}
	others, err := repository.pipeGit(ctx, env, "", "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	l.repositories = append(l.repositories, folder)
	var nested []string
	for entry := range entries(staged) {
		if about, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(about, "160000") {
			nested = append(nested, path.Join(folder, name))
		} else {
			l.tracked[path.Join(folder, name)] = true
		}
	}
	for name := range entries(others) {
		if strings.HasSuffix(name, "/") {
			nested = append(nested, path.Join(folder, name))
		} else {
			l.tracked[path.Join(folder, name)] = false
		}
	}
	// A submodule in conflict is listed once for each side.
	for _, inner := range slices.Compact(nested) {
		if info, err := os.Lstat(t.path(inner)); err != nil || !info.IsDir() {
			l.tracked[inner] = false
		} else if l.addRepository(ctx, t, inner) != nil {
			if err := l.addLoose(ctx, t, inner); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *listing) addLoose(ctx context.Context, t Tree, folder string) error {
	limit := len(l.tracked) + maxLoose
	return t.walk(ctx, folder, func(name string, entry fs.DirEntry) error {
		if isToolFolder(entry.Name()) {
			return skip(entry)
		}
		if !entry.IsDir() {
			l.tracked[name] = false
		}
		if len(l.tracked) > limit {
			return fmt.Errorf("%s holds over %d files outside git", t.path(folder), maxLoose)
		}
		return nil
	})
}

// walk visits what lies under a folder, but for what it may not read.
func (t Tree) walk(ctx context.Context, folder string, visit func(name string, entry fs.DirEntry) error) error {
	// The separator lets the start be a symbolic link.
	start := t.path(folder) + string(filepath.Separator)
	return filepath.WalkDir(start, func(at string, entry fs.DirEntry, err error) error {
		if err != nil || at == start || ctx.Err() != nil {
			return context.Cause(ctx)
		}
		name, err := filepath.Rel(t.root, at)
		if err != nil {
			return err
		}
		return visit(filepath.ToSlash(name), entry)
	})
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// entries splits what git prints with -z.
func entries(output string) iter.Seq[string] {
	return strings.FieldsFuncSeq(output, func(r rune) bool { return r == 0 })
}

// HasIgnored reports whether git ignores a file here, which a copy would lack.
func (t Tree) HasIgnored(ctx context.Context) bool {
	ignored, _ := t.git(ctx, nil, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
	return ignored != ""
}

// Ignored names the wanted files among those that git ignores, for a State to take in as the earlier one.
// It leaves out what is installed or compiled.
func (t Tree) Ignored(ctx context.Context, wanted func(name string) bool) *State {
	s := &State{files: map[string]file{}}
	// Outside git there are none.
	ignored, _ := t.pipeGit(ctx, nil, "", "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
	for name := range entries(ignored) {
		if !slices.ContainsFunc(strings.Split(name, "/"), isToolFolder) && wanted(name) {
			s.files[name] = file{}
		}
	}
	return s
}

// realFolders remembers the mode of each folder that is reached through no symbolic link, and zero for any other path.
type realFolders map[string]fs.FileMode

func (known realFolders) has(t Tree, folder string) bool {
	if folder == "." {
		return true
	}
	if _, seen := known[folder]; !seen {
		known[folder] = 0
		if info, err := os.Lstat(t.path(folder)); err == nil && info.IsDir() && known.has(t, path.Dir(folder)) {
			known[folder] = info.Mode()
		}
	}
	return known[folder] != 0
}

// create makes a folder that is no more open to others than the known one of its name, nor than the umask allows.
func (known realFolders) create(t Tree, folder string) error {
	return os.Mkdir(t.path(folder), cmp.Or(known[folder].Perm(), 0o777)|0o700)
}

// createAll is create for a folder and any that are missing above it.
func (known realFolders) createAll(t Tree, folder string) error {
	if exists(t.path(folder)) {
		return nil
	}
	if err := known.createAll(t, path.Dir(folder)); err != nil {
		return err
	}
	return write(func() error { return known.create(t, folder) })
}
