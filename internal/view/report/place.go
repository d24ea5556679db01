package report

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"effort/internal/store"
)

// sessionVariables are set by clients for the shell commands that they run. A Codex subagent has a thread of
// its own within its parent's session.
var sessionVariables = []string{"CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SESSION_ID", "PI_SESSION_ID"}

// Place is where a command runs.
type Place struct {
	// Inside holds the ids of the conversations whose shell it runs in.
	Inside []string
	// Dirs holds every path that counts as its directory.
	Dirs []string
}

// Here returns this process's place. Inside a repository, the folders up to its root count as its directory.
func Here() Place {
	var place Place
	for _, name := range sessionVariables {
		if id := os.Getenv(name); id != "" {
			place.Inside = append(place.Inside, id)
		}
	}
	dir, err := os.Getwd()
	if err != nil {
		return place
	}
	place.Dirs = upToRepository(dir)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved != dir {
		place.Dirs = append(place.Dirs, upToRepository(resolved)...)
	}
	return place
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

func (p Place) isInside(c store.Conversation) bool { return slices.Contains(p.Inside, c.ID) }

func (p Place) isHere(c store.Conversation) bool {
	return c.Dir != "" && slices.Contains(p.Dirs, filepath.Clean(c.Dir))
}

// shortDir writes the home folder as a tilde.
func shortDir(dir string) string {
	home, err := os.UserHomeDir()
	if rest, under := strings.CutPrefix(dir, home); err == nil && under && (rest == "" || os.IsPathSeparator(rest[0])) {
		return "~" + rest
	}
	return dir
}
