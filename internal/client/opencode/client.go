// Package opencode is what effort knows about opencode.
package opencode

import (
	"effort/internal/client"
	"effort/internal/client/opencode/habits"
)

// Client describes opencode.
var Client = client.Client{
	Name:        habits.Habits.Name,
	Title:       "opencode",
	Transcripts: transcripts,
	Habits:      habits.Habits,

	Alias:          "opencode2",
	InstallCommand: "npm install -g @opencode/cli",
	Launch:         prepareLaunch,
}
