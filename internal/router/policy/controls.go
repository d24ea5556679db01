package policy

import (
	"time"

	"effort/internal/router/level"
)

// Controls are what the user has said about one conversation. Any process may write them. Those that act
// once carry a time, and the state remembers the last one that it used.
type Controls struct {
	// Mode, when set, replaces the configured one.
	Mode Mode `json:"mode,omitempty"`
	// BeforeOff is what Mode was when the user last turned the router off.
	BeforeOff Mode `json:"before_off,omitempty"`
	// Enabled overrides Settings.Disabled.
	Enabled bool `json:"enabled,omitempty"`
	// Sticky holds until the user clears it.
	Sticky Route `json:"sticky,omitzero"`
	// Correction is the level that the user said the last turn deserved. It sets the next typed turn's.
	Correction Correction `json:"correction,omitzero"`
	// Minimum is an /effort-<level> that came with no prompt. It counts as typed with the next request.
	Minimum Correction `json:"floor,omitzero"`
	Cleared time.Time  `json:"cleared,omitzero"`
	// Client is the level that the user last gave the client itself. It is Unset after a change to an unknown level
	// or to another model. Only forecasts use it: a request shows the real one.
	Client Correction `json:"client,omitzero"`
}

// Correction is a level that the user named at some moment.
type Correction struct {
	Level level.Level `json:"level"`
	At    time.Time   `json:"at"`
}

// unused reports whether a control is not the one that was used last. Its time need not be later, since a clock can be set back.
func unused(at, used time.Time) bool { return !at.IsZero() && !at.Equal(used) }

// Clear drops the sticky route, and with the next request the turn's route and its minimum.
func (c *Controls) Clear(now time.Time) {
	c.Sticky, c.Minimum, c.Cleared = Route{}, Correction{}, now
}

// SetMode sets the conversation's mode. The empty one follows the settings.
func (c *Controls) SetMode(mode Mode) {
	if mode == Off && c.Mode != Off {
		c.BeforeOff = c.Mode
	}
	c.Mode = mode
}

// ModeUnder returns the conversation's mode.
func (c Controls) ModeUnder(settings Settings) Mode {
	switch {
	case c.Mode != "":
		return c.Mode
	case settings.Disabled && !c.Enabled:
		return Off
	default:
		return settings.Mode
	}
}

// WithClear applies the user's latest clear, once: it drops the turn's route and its minimums.
func (s State) WithClear(controls Controls) State {
	if unused(controls.Cleared, s.Cleared) {
		s.Cleared = controls.Cleared
		s.Turn.Route, s.Turn.Minimum, s.NextMinimum = Route{}, Minimum{}, Minimum{}
	}
	return s
}
