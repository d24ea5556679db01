package launch

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

type claudeArgs = arguments

func (a claudeArgs) callsNoModel() bool {
	return a.has("-v", "--version", "-h", "--help") || a.isCommand(
		"auth", "auto-mode", "doctor", "gateway", "import", "install", "kill", "logs", "mcp", "plugin", "plugins",
		"purge", "rm", "setup-token", "stop", "update", "upgrade")
}

// claudeLoadsMods returns the reason why this start of the client would not run the mod.
func claudeLoadsMods(args claudeArgs) error {
	for _, off := range []struct{ flag, variable string }{{"--bare", "CLAUDE_CODE_SIMPLE"}, {"--safe-mode", "CLAUDE_CODE_SAFE_MODE"}} {
		if args.has(off.flag) {
			return Decline("%s turns mods off: leave it out, or use `effort run --via proxy claude`", off.flag)
		}
		if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(os.Getenv(off.variable)))) {
			return Decline("%s turns mods off: unset it, or use `effort run --via proxy claude`", off.variable)
		}
	}
	if args.has("--bg", "--background", "--cloud", "--desktop") || args.isCommand("agents", "attach", "respawn", "ultrareview") {
		return Decline("its sessions run outside this process: start one in the foreground to route it")
	}
	if source := claudeHooksDisabledBy(args); source != "" {
		return Decline("disableAllHooks in %s turns mods off: remove it, or use `effort run --via proxy claude`", source)
	}
	return nil
}

// claudeHooksDisabledBy names the settings that switch hooks off, if the strongest to mention them does.
func claudeHooksDisabledBy(args claudeArgs) (source string) {
	read := func(name string, settings gjson.Result) {
		switch settings.Get("disableAllHooks").Type {
		case gjson.True:
			source = name
		case gjson.False:
			source = ""
		}
	}
	loaded := cmp.Or(args.value("--setting-sources"), "user,project,local")
	for _, file := range []struct{ kind, path string }{
		{"user", claudeUserSettings()},
		{"project", filepath.Join(".claude", "settings.json")},
		{"local", filepath.Join(".claude", "settings.local.json")},
	} {
		if strings.Contains(loaded, file.kind) && !args.has("--restricted") {
			read(file.path, readClaudeSettings(file.path))
		}
	}
	if given := strings.TrimSpace(args.value("--settings")); strings.HasPrefix(given, "{") {
		read("--settings", gjson.Parse(given))
	} else if given != "" {
		read(given, readClaudeSettings(given))
	}
	return source
}

// claudeSavedLevels returns the levels that the user's own settings name, by model.
func claudeSavedLevels() map[string]string {
	levels := map[string]string{}
	for model, settings := range readClaudeSettings(claudeUserSettings()).Get("modelSettings").Map() {
		if saved := settings.Get("effortLevel").Str; saved != "" {
			levels[model] = saved
		}
	}
	return levels
}

// ClaudeConfigDir returns the folder of the user's own Claude Code settings.
func ClaudeConfigDir() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
}

func claudeUserSettings() string { return filepath.Join(ClaudeConfigDir(), "settings.json") }

func readClaudeSettings(path string) gjson.Result {
	settings, _ := os.ReadFile(path) // the client reports its own unreadable settings
	return gjson.ParseBytes(bytes.TrimPrefix(settings, []byte("\ufeff")))
}
