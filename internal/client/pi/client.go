// Package pi is what effort knows about pi.
package pi

import (
	"effort/internal/client"
	"effort/internal/client/install"
	"effort/internal/client/pi/habits"
)

// Client describes pi.
var Client = client.Client{
	Name:         habits.Habits.Name,
	Title:        "pi",
	Transcripts:  transcripts,
	StartAtLevel: "pi --thinking ",
	Headless:     &driver,
	Habits:       habits.Habits,

	SessionVariables: []string{"PI_SESSION_ID"},

	InstallCommand: "npm install -g @earendil-works/pi-coding-agent",
	Launch:         prepareLaunch,
	Settings:       install.Settings{File: settingsPath, Grant: grant},
}
