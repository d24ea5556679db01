// Package adapters holds the TypeScript that runs inside the clients.
package adapters

import (
	"embed"
	"io/fs"
)

var (
	//go:embed claude/.claude-plugin/plugin.json claude/.claude-plugin/icon.png claude/README.md claude/hooks
	claude embed.FS
	// What pi shares with the mod is kept in the mod's folder, because a marketplace copies that folder alone.
	//go:embed pi node claude/hooks/json.ts claude/hooks/protocol.ts
	pi embed.FS
	//go:embed opencode node
	opencode embed.FS
)

// Claude returns the Claude Code mod, with the plugin's folder as its root.
func Claude() fs.FS {
	mod, _ := fs.Sub(claude, "claude") // fails only for a malformed name
	return mod
}

// Pi returns the pi extension in the folder "pi", beside the files that it shares with the mod.
func Pi() fs.FS { return pi }

// Opencode returns the plugin for opencode 2, in the folder "opencode".
func Opencode() fs.FS { return opencode }
