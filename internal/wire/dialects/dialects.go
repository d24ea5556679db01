// Package dialects lists the APIs that the proxy routes.
package dialects

import (
	"cmp"
	"net/http"

	"effort/internal/client/habit"
	"effort/internal/wire"
	"effort/internal/wire/anthropic"
	"effort/internal/wire/chat"
	"effort/internal/wire/gemini"
	"effort/internal/wire/responses"
)

func all(clients habit.Set) []wire.Dialect {
	return []wire.Dialect{
		anthropic.Dialect{Clients: clients},
		chat.Dialect{Clients: clients},
		gemini.Dialect{Clients: clients},
		responses.Dialect{Clients: clients},
	}
}

// Find returns the provider that a request is for, and its dialect if it is a model call.
// Both are nil when no dialect's provider takes the request.
func Find(r *http.Request, clients habit.Set) (*wire.Provider, wire.Dialect) {
	var claimant, fallback *wire.Provider
	for _, d := range all(clients) {
		switch provider := d.Provider(); {
		case d.Matches(r.URL.Path):
			return provider, d
		case provider.Claims == nil:
			fallback = provider
		case provider.Claims(r):
			claimant = provider
		}
	}
	return cmp.Or(claimant, fallback), nil
}
