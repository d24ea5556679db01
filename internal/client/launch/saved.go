package launch

import (
	"cmp"
	"path/filepath"

	"effort/internal/config"
)

// ClaudeSetting returns the text at a dotted key in the strongest of Claude Code's settings files that has it.
func ClaudeSetting(key string) (value string) {
	for _, path := range []string{filepath.Join(".claude", "settings.local.json"), filepath.Join(".claude", "settings.json"), claudeUserSettings()} {
		value = cmp.Or(value, readClaudeSettings(path).Get(key).Str)
	}
	return value
}

// CodexSetting returns the text at a dotted key in Codex's configuration, under the given arguments.
func CodexSetting(args []string, key string) string {
	line := parseCodexArgs(args)
	saved, _ := readCodexConfig(line) // Codex reports its own unreadable files.
	return cmp.Or(line.overrides[key], saved[key])
}

// PiBases returns the base URL that the upstream setting gives each of pi's providers.
func PiBases(cfg *config.Config) map[string]string { return piBases(config.Upstream.Get(cfg)) }
