// Package claude is what effort knows about Claude Code.
package claude

import (
	"effort/internal/client"
	"effort/internal/client/claude/habits"
	"effort/internal/client/install"
)

// Client describes Claude Code.
var Client = client.Client{
	Name:         habits.Habits.Name,
	Title:        "Claude Code",
	Transcripts:  transcripts,
	StartAtLevel: "claude --effort ",
	Headless:     &driver,
	Habits:       habits.Habits,

	SessionVariables: []string{"CLAUDE_CODE_SESSION_ID"},

	InstallCommand: "npm install -g @anthropic-ai/claude-code",
	Launch:         prepareLaunch,
	Variables:      settingsVariables,
	Install:        install.Recipe{Add: addPlugin, Remove: removePlugin, Adds: pluginAdditions, NoFunction: true},
	Settings:       install.Settings{File: userSettings, Grant: grant},
	Command:        newAttachCommand,
	CheckProgram:   checkProgram,
}
