package report

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"effort/internal/store"
)

// Shell is what a command can tell from the shell that runs it.
type Shell struct {
	// Inside holds the ids of the conversations whose client started the shell.
	Inside []string
	// Dirs holds every path that counts as its directory.
	Dirs []string
}

// Here returns this process's shell, given the variables that clients set to a conversation's id.
// Inside a repository, the folders up to its root count as its directory.
func Here(sessionVariables []string) Shell {
	var shell Shell
	for _, name := range sessionVariables {
		if id := os.Getenv(name); id != "" {
			shell.Inside = append(shell.Inside, id)
		}
	}
	dir, err := os.Getwd()
	if err != nil {
		return shell
	}
	shell.Dirs = upToRepository(dir)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved != dir {
		shell.Dirs = append(shell.Dirs, upToRepository(resolved)...)
	}
	return shell
}

func upToRepository(start string) []string {
	var dirs []string
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dirs
		}
	}
	return []string{start}
}

func (s Shell) isInside(c store.Conversation) bool { return slices.Contains(s.Inside, c.ID) }

func (s Shell) isHere(c store.Conversation) bool {
	return c.Dir != "" && slices.Contains(s.Dirs, filepath.Clean(c.Dir))
}

// shortDir writes the home folder as a tilde.
func shortDir(dir string) string {
	home, err := os.UserHomeDir()
	if rest, under := strings.CutPrefix(dir, home); err == nil && under && (rest == "" || os.IsPathSeparator(rest[0])) {
		return "~" + rest
	}
	return dir
}
