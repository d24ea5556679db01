// Package known lists the clients.
package known

import (
	"fmt"
	"strings"

	"effort/internal/client"
	"effort/internal/client/claude"
	"effort/internal/client/codex"
	"effort/internal/client/gemini"
	"effort/internal/client/habit"
	"effort/internal/client/opencode"
	"effort/internal/client/pi"
	"effort/internal/client/transcript"
	"effort/internal/support/spelling"
)

// Clients holds every client, in the order that screens list them.
var Clients = []client.Client{claude.Client, codex.Client, gemini.Client, opencode.Client, pi.Client}

// Names lists the clients' names.
func Names() (names []string) {
	for _, c := range Clients {
		names = append(names, c.Name)
	}
	return names
}

// Find returns the client with a name or an alias, in any letter case.
func Find(name string) (client.Client, error) {
	for _, c := range Clients {
		if name != "" && (strings.EqualFold(name, c.Name) || strings.EqualFold(name, c.Alias)) {
			return c, nil
		}
	}
	return client.Client{}, fmt.Errorf("unknown client %q: %s", name, spelling.Instead(name, Names()))
}

// Formats returns the clients' transcript formats, each under its client's name.
func Formats() (formats []transcript.Format) {
	for _, c := range Clients {
		c.Transcripts.Client = c.Name
		formats = append(formats, c.Transcripts)
	}
	return formats
}

// SessionVariables returns those of every client.
func SessionVariables() (names []string) {
	for _, c := range Clients {
		names = append(names, c.SessionVariables...)
	}
	return names
}

// Habits returns those of every client that has any.
func Habits() (set habit.Set) {
	for _, c := range Clients {
		if c.Habits != nil {
			set = append(set, c.Habits)
		}
	}
	return set
}
