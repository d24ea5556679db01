// Package gittest writes a history for a test, with the same hashes on every machine.
package gittest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Git runs git in dir, without the machine's settings, and returns its trimmed output.
func Git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE=2026-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z",
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// Commit writes files, each given as a path and its text, deletes those with no text, and commits all that dir holds.
// It makes the repository if need be, and returns the commit's hash.
func Commit(t *testing.T, dir, message string, files ...string) string {
	t.Helper()
	for ; len(files) > 0; files = files[2:] {
		path := filepath.Join(dir, files[0])
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.RemoveAll(path))
		if files[1] != "" {
			err = errors.Join(err, os.WriteFile(path, []byte(files[1]), 0o600))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	Git(t, dir, "init", "--quiet")
	Git(t, dir, "add", "--all")
	Git(t, dir, "commit", "--quiet", "--allow-empty", "--allow-empty-message", "-m", message)
	return Git(t, dir, "rev-parse", "HEAD")
}
