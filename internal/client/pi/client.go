// Package pi is what effort knows about pi.
package pi

import "effort/internal/client"

// Client describes pi.
var Client = client.Client{
	Name:     "pi",
	Headless: &driver,

	InstallCommand: "npm install -g @earendil-works/pi-coding-agent",
	Launch:         prepareLaunch,
}
