// Package launch starts a client so that its requests are routed, without editing its configuration.
// Each client's recipe is one file, which registers itself.
package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"effort/internal/router/level"
	"effort/internal/support/spelling"
)

// Recipe says how to start one client.
type Recipe struct {
	// Name is what the user types, and the program to find in PATH.
	Name string
	// Alias is a second command that the client installs, if any.
	Alias string
	// Install is the command that installs the client, such as "npm install -g @openai/codex".
	Install string
	// Prepare sets the routing up. It writes nothing to the terminal. On an error, or a panic, the client
	// starts unrouted with the user's own arguments, and the user is told why. See Decline and ErrNoModelCalls.
	Prepare func(ctx context.Context, run *Run) (Plan, error)
}

// Plan is how the client is started.
type Plan struct {
	// Args are all of the client's arguments, the user's included, without the program's name.
	Args []string
	// Env holds NAME=value entries, which add to the user's environment or override it.
	Env []string
	// Notices are shown to the user before the client starts.
	Notices []string
	// Usual is the level saved in the client's settings, or else its default. It is Unset when not known.
	Usual level.Level
	// ShowsBill says that the client shows the first notice about the bill itself, at the level that it really has.
	// Such a client shows a project's policy too.
	ShowsBill bool
	// Show, if set, shows notices inside the client, for a host that hides what we print.
	Show func(notices []string)
	// Resume, if set, returns the client's arguments that continue its last conversation, or none.
	Resume func() []string
	// Cleanup, if set, runs once the client has exited, before the run's servers stop.
	Cleanup func()
}

// ErrNoModelCalls is what Prepare returns for a command that calls no model, such as "--version" or "login".
// The client starts as typed, and nothing is printed.
var ErrNoModelCalls = errors.New("the command calls no model")

// Decline is what Prepare returns when this run cannot be routed. The text gives the reason and a next step.
func Decline(format string, args ...any) error { return fmt.Errorf(format, args...) }

var recipes = map[string]Recipe{}

// Register adds a client. Call it from an init function.
func Register(recipe Recipe) { recipes[recipe.Name] = recipe }

// Names lists the clients that can be started.
func Names() []string { return slices.Sorted(maps.Keys(recipes)) }

// ErrNotInstalled is in the error for a known client that PATH lacks.
var ErrNotInstalled = errors.New("not installed")

// Client is an installed client.
type Client struct {
	Recipe
	// Path is its program.
	Path string
}

// Find looks a client up by name, and then in PATH.
func Find(name string) (Client, error) { return FindAt(name, "") }

// FindAt is Find with a program in place of the one in PATH, unless that is empty.
func FindAt(name, program string) (Client, error) {
	command := strings.ToLower(name)
	recipe, known := recipes[command]
	for _, other := range recipes {
		if command != "" && other.Alias == command {
			recipe, known = other, true
		}
	}
	if !known {
		return Client{}, fmt.Errorf("unknown client %q: %s", name, spelling.Instead(name, Names()))
	}
	path, err := exec.LookPath(cmp.Or(program, command))
	if err != nil && program != "" {
		return Client{}, fmt.Errorf("%s is %w at %q: name a program that you can run", recipe.Name, ErrNotInstalled, program)
	}
	if err != nil {
		return Client{}, fmt.Errorf("%s is %w, or not in PATH: install it with `%s`", command, ErrNotInstalled, recipe.Install)
	}
	return Client{recipe, path}, nil
}
