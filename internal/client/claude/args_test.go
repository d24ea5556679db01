package claude

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"effort/internal/client/launch"
)

func TestClaudeFlagsAreReadUpToTheDoubleDash(t *testing.T) {
	for line, want := range map[string]string{
		"--effort high":             "high",
		"--effort=low --effort max": "max",
		"--effort":                  "",
		"-p -- --effort high":       "",
	} {
		if got := launch.Args(strings.Fields(line)).Value("--effort"); got != want {
			t.Errorf("%q names the effort %q, want %q", line, got, want)
		}
	}
	for line, want := range map[string]bool{"mcp list": true, "--version": true, "-p mcp": false, "-- --help": false, "": false} {
		if got := callsNoModel(strings.Fields(line)); got != want {
			t.Errorf("callsNoModel(%q) = %v", line, got)
		}
	}
}

func TestClaudeObeysManagedSettings(t *testing.T) {
	machine := managedDir
	t.Cleanup(func() { managedDir = machine })
	for _, key := range []string{"disableAllHooks", "allowManagedHooksOnly", "allowManagedModsOnly", "disableSideloadFlags"} {
		for _, file := range []string{"managed-settings.json", "managed-settings.d/10-mods.json", "remote-settings.json"} {
			managedDir = t.TempDir()
			t.Setenv("CLAUDE_CONFIG_DIR", managedDir)
			path := filepath.Join(managedDir, file)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(`{"`+key+`": true}`), 0o600)); err != nil {
				t.Fatal(err)
			}
			// The user's own settings cannot lift a policy, and the advice offers no way round it.
			for _, err := range []error{loadsMods(nil), loadsMods(launch.Args{`--settings={"` + key + `":false}`})} {
				if err == nil || !strings.Contains(err.Error(), key+" in "+path) || strings.Contains(err.Error(), "proxy") {
					t.Errorf("%s in %s gave %v", key, file, err)
				}
			}
		}
	}
}

func TestClaudeInEditorLeavesOutWhatTheAgentStarts(t *testing.T) {
	for _, c := range []struct {
		entrypoint, args string
		want             bool
	}{
		{"claude-vscode", "--input-format stream-json", true},
		{"claude-desktop", "--input-format=stream-json", true},
		{"claude-vscode", "-p hello", false},
		{"sdk-ts", "--input-format stream-json", false},
	} {
		t.Setenv("CLAUDE_CODE_ENTRYPOINT", c.entrypoint)
		if got := inEditor(strings.Fields(c.args)); got != c.want {
			t.Errorf("%+v gave %v", c, got)
		}
	}
}

func TestClaudeSaysWhatTurnsModsOff(t *testing.T) {
	const off = "\ufeff{\r\n \"disableAllHooks\" : true }"
	for _, c := range []struct{ args, variable, user, want string }{
		{args: "-p hello"},
		{args: "--bare", want: "--bare"},
		{args: "--bg", want: "foreground"},
		{variable: "1", want: "CLAUDE_CODE_SAFE_MODE"},
		{user: off, want: "settings.json"},
		{user: off, args: "--setting-sources project"},
		{user: off, args: `--settings {"disableAllHooks":false}`},
		{args: `--settings={"disableAllHooks":true}`, want: "--settings"},
	} {
		dir := t.TempDir()
		t.Chdir(dir)
		t.Setenv("CLAUDE_CONFIG_DIR", dir)
		t.Setenv("CLAUDE_CODE_SIMPLE", "")
		t.Setenv("CLAUDE_CODE_SAFE_MODE", c.variable)
		if err := os.WriteFile(filepath.Join(dir, "settings.json"), []byte(c.user), 0o600); err != nil {
			t.Fatal(err)
		}
		err := loadsMods(strings.Fields(c.args))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}
