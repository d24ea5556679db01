package catalog

import (
	"cmp"
	"maps"
	"slices"

	"effort/internal/router/level"
)

// ClientUse is where a client's use of a model differs from what the API offers.
type ClientUse struct {
	// Default is the level that the client sends when its user has set none.
	Default level.Level `json:"default,omitzero"`
	// Window is the size at which the client compacts.
	Window int `json:"window,omitempty"`
	// TopLevel says that the client changes its level at the top level, though the model takes it in-band.
	TopLevel bool `json:"top_level,omitempty" toml:"top_level"`
}

// clientRow is what a client does whatever the model.
type clientRow struct {
	Model   string
	Default level.Level
}

// DefaultModel returns the model that a client starts with, or nothing if it has none of its own.
// Clients are named as in step.Step.Client.
func DefaultModel(client string) string { return builtin().Clients[client].Model }

// DefaultIn returns the level that the model runs at in a client whose user has set none, or Unset if that is not known.
func (m Model) DefaultIn(client string) level.Level {
	always := builtin().Clients[client].Default
	if !slices.Contains(m.Levels, always) {
		always = level.Unset
	}
	return cmp.Or(m.Clients[client].Default, always, m.Default)
}

// WindowIn returns how many tokens of context the model can be relied on to hold in a client.
func (m Model) WindowIn(client string) int {
	return cmp.Or(m.Clients[client].Window, m.Window, builtin().LeastWindow)
}

// ClientModels lists the models that the clients start with or have short names for, in order.
func ClientModels() []string {
	ids := slices.Collect(maps.Values(builtin().Aliases))
	for _, client := range builtin().Clients {
		ids = append(ids, client.Model)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
