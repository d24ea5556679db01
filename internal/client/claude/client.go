// Package claude is what effort knows about Claude Code.
package claude

import (
	"effort/internal/client"
	"effort/internal/client/install"
)

// Client describes Claude Code.
var Client = client.Client{
	Name:         "claude",
	Title:        "Claude Code",
	Transcripts:  transcripts,
	StartAtLevel: "claude --effort ",
	Headless:     &driver,

	SessionVariables: []string{"CLAUDE_CODE_SESSION_ID"},

	InstallCommand: "npm install -g @anthropic-ai/claude-code",
	Launch:         prepareLaunch,
	Variables:      settingsVariables,
	Install:        install.Recipe{Add: addPlugin, Remove: removePlugin, NoFunction: true},
	Command:        newAttachCommand,
	CheckProgram:   checkProgram,
}
