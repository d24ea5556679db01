// Package opencode is what effort knows about opencode.
package opencode

import "effort/internal/client"

// Client describes opencode.
var Client = client.Client{
	Name:        "opencode",
	Title:       "opencode",
	Transcripts: transcripts,

	Alias:          "opencode2",
	InstallCommand: "npm install -g @opencode/cli",
	Launch:         prepareLaunch,
}
