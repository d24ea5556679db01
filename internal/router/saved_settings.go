package router

import (
	"context"
	"math"

	"effort/internal/router/level"
	"effort/internal/router/policy"
)

// SavedSettings are the settings under which a request was decided, as far as an outlook depends on them.
type SavedSettings struct {
	Mode        policy.Mode `json:"mode"`
	Disabled    bool        `json:"disabled,omitempty"`
	Goal        policy.Goal `json:"goal"`
	Floor       level.Level `json:"floor,omitzero"`
	Ceiling     level.Level `json:"ceiling,omitzero"`
	ModelSwitch bool        `json:"model_switch,omitempty"`
	// ShiftBudget is the largest number in place of infinity, which JSON lacks.
	ShiftBudget float64 `json:"shift_budget"`
}

func (s Settings) saved() SavedSettings {
	p := s.Policy
	return SavedSettings{p.Mode, p.Disabled, p.Goal, p.Floor, p.Ceiling, s.ModelSwitch, min(s.ShiftBudget, math.MaxFloat64)}
}

// AsLastDecided returns the settings with those of a conversation's last request in their place, so that one
// process can tell what another will do.
func AsLastDecided(ctx context.Context, store Store, conversation string, s Settings) (Settings, error) {
	state, _, err := store.Load(ctx, Key{Conversation: conversation})
	t, p := state.Settings, &s.Policy
	if err != nil || t.Mode == "" {
		return s, err
	}
	p.Mode, p.Disabled, p.Goal, p.Floor, p.Ceiling = t.Mode, t.Disabled, t.Goal, t.Floor, t.Ceiling
	s.ModelSwitch, s.ShiftBudget = t.ModelSwitch, t.ShiftBudget
	if t.ShiftBudget == math.MaxFloat64 {
		s.ShiftBudget = math.Inf(1)
	}
	return s, nil
}
