// Package known lists the clients.
package known

import (
	"effort/internal/client"
	"effort/internal/client/claude"
	"effort/internal/client/codex"
	"effort/internal/client/gemini"
	"effort/internal/client/opencode"
	"effort/internal/client/pi"
)

// Clients holds every client, in the order that screens list them.
var Clients = []client.Client{claude.Client, codex.Client, gemini.Client, opencode.Client, pi.Client}
