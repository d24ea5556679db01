package router

import (
	"context"
	"math"

	"effort/internal/store/row"
)

func (s Settings) saved() row.Settings {
	p := s.Policy
	return row.Settings{
		Mode: p.Mode, Disabled: p.Disabled, Goal: p.Goal, Floor: p.Floor, Ceiling: p.Ceiling,
		ModelSwitch: s.ModelSwitch, ShiftBudget: min(s.ShiftBudget, math.MaxFloat64),
	}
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
