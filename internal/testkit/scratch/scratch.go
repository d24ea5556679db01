// Package scratch gives a test a home and a project of its own.
package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Project empties the environment, and writes files under a home whose folder "project" is the working one.
func Project(t *testing.T, files map[string]string) {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "" && name != "TMPDIR" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	files["project/.git/HEAD"] = ""
	for name, text := range files {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(home, "project"))
}
