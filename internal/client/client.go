// Package client describes a coding agent. Each one has a folder here, and package known lists them.
package client

import "effort/internal/client/headless"

// Client is all that effort knows about one coding agent.
type Client struct {
	// Name is what the user types, and what records call the client.
	Name string
	// Headless drives it for `effort solve`. It is nil for a client that cannot be driven.
	Headless *headless.Driver
}
