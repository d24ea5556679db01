// Package launch starts a client so that its requests are routed, without editing its configuration.
package launch

import (
	"context"
	"errors"
	"fmt"

	"effort/internal/router/level"
)

// A Recipe sets one client's routing up. It writes nothing to the terminal. On an error, or a panic, the client
// starts unrouted with the user's own arguments, and the user is told why. See Decline and ErrNoModelCalls.
type Recipe func(ctx context.Context, run *Run) (Plan, error)

// Plan is how the client is started.
type Plan struct {
	// Args are all of the client's arguments, the user's included, without the program's name.
	Args Args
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

// ErrNoModelCalls is what a Recipe returns for a command that calls no model, such as "--version" or "login".
// The client starts as typed, and nothing is printed.
var ErrNoModelCalls = errors.New("the command calls no model")

// Decline is what a Recipe returns when this run cannot be routed. The text gives the reason and a next step.
func Decline(format string, args ...any) error { return fmt.Errorf(format, args...) }
