// Package client describes a coding agent. Each one has a folder here, and package known lists them.
package client

import (
	"github.com/spf13/cobra"

	"effort/internal/client/habit"
	"effort/internal/client/headless"
	"effort/internal/client/install"
	"effort/internal/client/launch"
	"effort/internal/client/transcript"
	"effort/internal/config"
)

// Client is all that effort knows about one coding agent.
type Client struct {
	// Name is what the user types, and what records call the client.
	Name string
	// Title is its name in a sentence.
	Title string
	// Transcripts finds and reads its logs.
	Transcripts transcript.Format
	// StartAtLevel, with a level added to its end, is the command that starts it at that level. It is empty if there is none.
	StartAtLevel string
	// SessionVariables hold the conversation's id in the shell commands that it runs.
	SessionVariables []string
	// Habits are how it shows itself in its model requests.
	Habits *habit.Habits
	// Headless drives it for `effort solve`. It is nil for a client that cannot be driven.
	Headless *headless.Driver

	// Alias is a second command that the client installs, if any.
	Alias string
	// InstallCommand is what a user runs to get the client.
	InstallCommand string
	// Launch starts it for `effort run`.
	Launch launch.Recipe
	// Variables, if set, returns what its own settings add to its environment under these arguments, weakest first.
	Variables func(args []string) []config.ClientVariable
	// Install routes it without `effort run`.
	Install install.Recipe
	// Settings sets its usual level, cache lifetime and window, for `effort setup`.
	Settings install.Settings
	// Command, if set, returns a hidden command that the client's plugin or hook starts.
	Command func(Settings) *cobra.Command
	// CheckProgram, if set, adds to `effort doctor` when the client is in PATH. The config may be nil, and the version empty.
	CheckProgram func(*config.Config, launch.Version) []Finding
	// CheckHosts, if set, does so for editors and apps, which bring their own copy of the client.
	CheckHosts func() []Finding
}
