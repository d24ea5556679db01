package launch

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

type claudeArgs = arguments

func (a claudeArgs) callsNoModel() bool {
	return a.has("-v", "--version", "-h", "--help") || a.isCommand(
		"auth", "auto-mode", "doctor", "gateway", "import", "install", "kill", "logs", "mcp", "plugin", "plugins",
		"purge", "rm", "setup-token", "stop", "update", "upgrade")
}

func (a claudeArgs) runsElsewhere() bool {
	return a.has("--bg", "--background", "--cloud", "--desktop") || a.isCommand("agents", "attach", "respawn", "ultrareview")
}

// claudeLoadsMods returns the reason why this start of the client would not run the mod.
func claudeLoadsMods(args claudeArgs) error {
	layers := readClaudeLayers(args)
	if err := layers.policyAllowsMod(); err != nil {
		return err
	}
	for _, off := range []struct{ flag, variable string }{{"--bare", "CLAUDE_CODE_SIMPLE"}, {"--safe-mode", "CLAUDE_CODE_SAFE_MODE"}} {
		if args.has(off.flag) {
			return Decline("%s turns mods off: leave it out, or use `effort run --via proxy claude`", off.flag)
		}
		if layers.isOn(off.variable) {
			return Decline("%s turns mods off: unset it, or use `effort run --via proxy claude`", off.variable)
		}
	}
	if args.runsElsewhere() {
		return Decline("its sessions run outside this process: start one in the foreground to route it")
	}
	if off := strongest(layers.all(), "disableAllHooks"); off.Type == gjson.True {
		return Decline("disableAllHooks in %s turns mods off: remove it, or use `effort run --via proxy claude`", off.name)
	}
	return nil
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
	return parseClaudeSettings(string(settings))
}

// parseClaudeSettings keeps the last of a repeated key, as the client does. A gjson look-up would take the first.
func parseClaudeSettings(text string) gjson.Result {
	text = strings.TrimPrefix(text, "\ufeff")
	var settings any
	if json.Unmarshal([]byte(text), &settings) != nil {
		return gjson.Parse(text)
	}
	once, _ := json.Marshal(settings) // it came from JSON
	return gjson.ParseBytes(once)
}
