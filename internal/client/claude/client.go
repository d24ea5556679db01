// Package claude is what effort knows about Claude Code.
package claude

import "effort/internal/client"

// Client describes Claude Code.
var Client = client.Client{
	Name:     "claude",
	Headless: &driver,
}
