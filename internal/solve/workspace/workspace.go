// Package workspace records the state of a project's files, and lets work be done on a copy and brought back.
// Git only says which files count. Their bytes never pass through it, and nothing is written to the user's repository.
package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"effort/internal/support/proctree"
)

// Tree is a project's files, seen from a folder in it. Paths in it are from its root, with slashes.
type Tree struct {
	root, prefix string
}

// Open finds the git working tree that holds dir. Where there is none it says why, and returns the folder by itself,
// which serves for all but Copy.
func Open(ctx context.Context, dir string) (Tree, error) {
	alone := Tree{root: dir}
	found, err := alone.git(ctx, nil, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return alone, err
	}
	root, prefix, _ := strings.Cut(found, "\n")
	if prefix != "" {
		if _, err := alone.git(ctx, nil, "check-ignore", "--quiet", "."); err == nil {
			return alone, errors.New("git ignores this folder")
		}
	}
	return Tree{root: filepath.FromSlash(root), prefix: prefix}, nil
}

// Dir returns the folder that the tree is seen from.
func (t Tree) Dir() string { return t.path(t.prefix) }

// Root returns the folder that paths start from.
func (t Tree) Root() string { return t.root }

func (t Tree) path(name string) string { return filepath.Join(t.root, filepath.FromSlash(name)) }

// RepositoryVariables would point git at another repository than the one it is run in. A git hook sets them.
var RepositoryVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}

// git runs none of the repository's hooks, and returns the output without its last line end.
func (t Tree) git(ctx context.Context, env []string, args ...string) (string, error) {
	output, err := t.pipeGit(ctx, env, "", args...)
	return strings.TrimSuffix(output, "\n"), err
}

// pipeGit is git with input, and with the output as it is.
func (t Tree) pipeGit(ctx context.Context, env []string, input string, args ...string) (string, error) {
	var stdout bytes.Buffer
	var stderr proctree.Output
	cmd := exec.Command("git", append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor="}, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = t.root, strings.NewReader(input), &stdout, &stderr
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(RepositoryVariables, name)
	}), env...)
	code, err := proctree.Run(ctx, cmd)
	if err == nil && code != 0 {
		err = fmt.Errorf("git %s: %s", args[0], strings.Join(strings.Fields(stderr.String()), " "))
	}
	return stdout.String(), err
}

// write makes one change to the disk. Tests replace it, to have each fail in turn.
var write = func(change func() error) error { return change() }
