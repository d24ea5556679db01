// Package codex is what effort knows about Codex.
package codex

import (
	"effort/internal/client"
	"effort/internal/client/codex/habits"
	"effort/internal/client/install"
)

// Client describes Codex.
var Client = client.Client{
	Name:         habits.Habits.Name,
	Title:        habits.Habits.Title,
	Transcripts:  transcripts,
	StartAtLevel: "codex -c model_reasoning_effort=",
	Headless:     &driver,
	Habits:       habits.Habits,

	// A subagent has a thread of its own within its parent's session.
	SessionVariables: []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID"},

	InstallCommand: "npm install -g @openai/codex",
	Launch:         prepareLaunch,
	Install:        installRecipe(),
	Settings:       install.Settings{File: userConfig, Grant: grant},
	Command:        newHookCommand,
	CheckHosts:     checkHosts,
}
