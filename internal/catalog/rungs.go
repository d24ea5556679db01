package catalog

import "effort/internal/router/level"

// Rungs returns the levels at which the model tries a task, in order. They are shared and must not be changed.
func (m Model) Rungs() []level.Level {
	if m.Ladder != nil {
		return m.Ladder
	}
	return builtin().Ladder
}
