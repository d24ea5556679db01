// Package gemini is what effort knows about Gemini CLI.
package gemini

import "effort/internal/client"

// Client describes Gemini CLI.
var Client = client.Client{
	Name:        "gemini",
	Title:       "Gemini CLI",
	Transcripts: transcripts,

	InstallCommand: "npm install -g @google/gemini-cli",
	Launch:         prepareLaunch,
}
