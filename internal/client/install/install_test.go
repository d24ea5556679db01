package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestUninstallReachesEveryStartupFile(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	t.Setenv("ZDOTDIR", filepath.Join(home, "moved"))
	paths := []string{filepath.Join(home, ".zshrc"), filepath.Join(home, ".profile")}
	err := os.WriteFile(Shell("bash").StartupFile(home), []byte("# >>> effort >>>\n"), 0o600)
	for _, path := range paths {
		err = errors.Join(err, AddFunction("zsh", path, "codex", "/bin/effort"))
	}
	if err != nil {
		t.Fatal(err)
	}
	var done Result
	if err := (Recipe{}).Uninstall("codex", &done); err == nil || !strings.Contains(err.Error(), "broken block") || !strings.Contains(done.Text, "Removed") {
		t.Errorf("got %v, want both what was removed and what is broken", err)
	}
	for _, path := range paths {
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s is left", path)
		}
	}
}
