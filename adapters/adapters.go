// Package adapters holds the TypeScript that runs inside the clients.
package adapters

import (
	"embed"
	"io/fs"
)

//go:embed claude/.claude-plugin/plugin.json claude/.claude-plugin/icon.png claude/README.md claude/hooks
var claude embed.FS

// Claude returns the Claude Code mod, with the plugin's folder as its root.
func Claude() fs.FS {
	mod, _ := fs.Sub(claude, "claude") // fails only for a malformed name
	return mod
}
