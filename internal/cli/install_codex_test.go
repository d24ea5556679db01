//go:build unix

package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"effort/internal/client/codex"
	"effort/internal/client/install"
)

// withExtension gives VS Code Codex's extension, and returns the paths of the app's launcher and of the settings.
func withExtension(t *testing.T, settings string) (launcher, path string) {
	t.Helper()
	t.Setenv("SHELL", "")
	home := os.Getenv("HOME")
	configDir, err := os.UserConfigDir()
	path = filepath.Join(configDir, "Code", "User", "settings.json")
	if err := errors.Join(err, os.MkdirAll(filepath.Join(home, ".vscode", "extensions", "openai.chatgpt-1"), 0o700),
		os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(settings), 0o600)); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(home, ".codex", "effort", "codex"), path
}

func TestDoctorFindsABrokenCodexInstall(t *testing.T) {
	for want, damage := range map[string]func(*testing.T, string) error{
		"VS Code, is gone":           func(_ *testing.T, launcher string) error { return os.RemoveAll(filepath.Dir(launcher)) },
		"VS Code, is not executable": func(_ *testing.T, launcher string) error { return os.Chmod(launcher+"-vscode", 0o600) },
		"by hand, is damaged":        func(_ *testing.T, launcher string) error { return os.Truncate(launcher, 0) },
		"CODEX_CLI_PATH, is gone": func(t *testing.T, launcher string) error {
			t.Setenv("CODEX_CLI_PATH", launcher)
			return os.Remove(launcher)
		},
		"needs /it's/moved, which is gone": func(_ *testing.T, _ string) error {
			return codex.Client.Install.Add(&install.Result{}, "/it's/moved")
		},
	} {
		t.Run(want, func(t *testing.T) {
			m := newMachine(t).withClients(nil)
			launcher, _ := withExtension(t, "{}")
			m.effort("doctor").lacks("launcher")
			m.effort("install", "codex").has("Restart VS Code", "now names effort's launcher").lacks(": set chatgpt")
			if err := damage(t, launcher); err != nil {
				t.Fatal(err)
			}
			m.exits(exitFailure, "doctor").has(want, "Fix: run `effort install codex` again")
			m.effort("install", "codex")
			m.effort("doctor").has("ok       launcher")
		})
	}
}

func TestDoctorFindsAnExtensionAddedAfterTheInstall(t *testing.T) {
	m := newMachine(t).withClients(nil)
	m.effort("install", "codex", "--shell", "bash")
	withExtension(t, "{}")
	m.effort("doctor").has("VS Code has Codex's extension, which is not routed")
}

func TestCodexIsInstalledAndUninstalledUnderAnyCodexHome(t *testing.T) {
	m := newMachine(t).withClients(nil)
	const before = `{"a": 1}`
	_, settings := withExtension(t, before)
	m.effort("install", "codex")
	moved := t.TempDir()
	t.Setenv("CODEX_HOME", moved)
	m.effort("install", "codex")
	if text, _ := os.ReadFile(settings); !strings.Contains(string(text), moved) {
		t.Errorf("the second install left %s", text)
	}
	t.Setenv("CODEX_HOME", t.TempDir())
	m.effort("uninstall", "codex").has("Removed chatgpt.cliExecutable")
	if text, _ := os.ReadFile(settings); string(text) != before {
		t.Errorf("the settings are %s", text)
	}
	for _, home := range []string{moved, filepath.Join(os.Getenv("HOME"), ".codex")} {
		if left, _ := os.ReadDir(home); len(left) > 0 {
			t.Errorf("%s still has %v", home, left)
		}
	}
}

func TestAProgramOfTheUsersOwnIsNoLauncherWhateverItsName(t *testing.T) {
	m := newMachine(t).withClients(nil)
	own := filepath.Join(t.TempDir(), "effort", "codex")
	if err := errors.Join(os.Mkdir(filepath.Dir(own), 0o700), os.WriteFile(own, []byte("#!/bin/sh\n"), 0o700)); err != nil {
		t.Fatal(err)
	}
	before := `{"chatgpt.cliExecutable": "` + own + `"}`
	_, settings := withExtension(t, before)
	m.effort("install", "codex").has("a program of your own")
	m.effort("uninstall", "codex")
	text, _ := os.ReadFile(settings)
	if _, err := os.Stat(own); err != nil || string(text) != before {
		t.Errorf("the settings are %s: %v", text, err)
	}
}
