// Package gemini is what effort knows about Gemini CLI.
package gemini

import (
	"effort/internal/client"
	"effort/internal/client/gemini/habits"
)

// Client describes Gemini CLI.
var Client = client.Client{
	Name:        habits.Habits.Name,
	Title:       "Gemini CLI",
	Transcripts: transcripts,
	Habits:      habits.Habits,

	InstallCommand: "npm install -g @google/gemini-cli",
	Launch:         prepareLaunch,
}
