package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestClaudeFlagsAreReadUpToTheDoubleDash(t *testing.T) {
	for line, want := range map[string]string{
		"--effort high":             "high",
		"--effort=low --effort max": "max",
		"--effort":                  "",
		"-p -- --effort high":       "",
	} {
		if got := claudeArgs(strings.Fields(line)).value("--effort"); got != want {
			t.Errorf("%q names the effort %q, want %q", line, got, want)
		}
	}
	for line, want := range map[string]bool{"mcp list": true, "--version": true, "-p mcp": false, "-- --help": false, "": false} {
		if got := claudeArgs(strings.Fields(line)).callsNoModel(); got != want {
			t.Errorf("callsNoModel(%q) = %v", line, got)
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
		err := claudeLoadsMods(strings.Fields(c.args))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}
