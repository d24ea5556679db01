// Package pi is what effort knows about pi.
package pi

import "effort/internal/client"

// Client describes pi.
var Client = client.Client{
	Name:         "pi",
	Title:        "pi",
	Transcripts:  transcripts,
	StartAtLevel: "pi --thinking ",
	Headless:     &driver,

	SessionVariables: []string{"PI_SESSION_ID"},

	InstallCommand: "npm install -g @earendil-works/pi-coding-agent",
	Launch:         prepareLaunch,
}
