// Package client describes a coding agent. Each one has a folder here, and package known lists them.
package client

// Client is all that effort knows about one coding agent.
type Client struct {
	// Name is what the user types, and what records call the client.
	Name string
}
