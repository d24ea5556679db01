// Package gemini is what effort knows about Gemini CLI.
package gemini

import "effort/internal/client"

// Client describes Gemini CLI.
var Client = client.Client{
	Name: "gemini",

	InstallCommand: "npm install -g @google/gemini-cli",
	Launch:         prepareLaunch,
}
