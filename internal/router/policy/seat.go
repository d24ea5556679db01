package policy

import (
	"slices"
	"strings"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

// Seat is a named role whose band replaces the general one.
type Seat struct {
	Name string
	// Model is empty for the client's own.
	Model string
	// Pin is the seat's floor. Without one a worker may go down to low.
	Pin, Ceiling level.Level
	// Judge marks a seat whose mistakes nothing catches. Within its ceiling it never runs below the level that it began at.
	Judge bool
	// Agents lists the types of subagent that take the seat.
	Agents []string
}

// DefaultSeats returns the roster that needs no configuration.
func DefaultSeats() []Seat {
	return []Seat{
		{Name: "architect", Pin: level.High, Ceiling: level.High},
		{Name: "worker", Pin: level.Medium, Ceiling: level.XHigh},
		{Name: "retry", Pin: level.XHigh, Ceiling: level.Max},
		{Name: "judge", Pin: level.High, Ceiling: level.High, Judge: true},
	}
}

// Band returns the seat's band, given the level of its first request, which may be Unset.
func (s Seat) Band(began level.Level) Band {
	floor := s.Pin.Or(level.Low)
	if s.Judge {
		floor = min(max(s.Pin, began).Or(level.High), s.Ceiling.Or(level.Max))
	}
	return Band{floor, max(floor, s.Ceiling.Or(level.XHigh))}
}

// SeatOf returns the seat that a step names, or that its type of subagent takes.
func (s Settings) SeatOf(st step.Step) (Seat, bool) {
	if st.Seat == "" && st.Loop != step.Subagent {
		return Seat{}, false
	}
	for _, seat := range s.Seats {
		takes := st.Seat == "" && st.Loop == step.Subagent &&
			slices.ContainsFunc(seat.Agents, func(agent string) bool { return strings.EqualFold(agent, st.AgentType) })
		if takes || strings.EqualFold(seat.Name, strings.TrimSpace(st.Seat)) {
			return seat, true
		}
	}
	return Seat{}, false
}

// SpawnModel returns the model that a type of subagent is given, or nothing for the client's choice.
func (s Settings) SpawnModel(agentType string) string {
	if model := s.Tables.ForAgent(agentType).Model; model != "" {
		return model
	}
	seat, _ := s.SeatOf(step.Step{Loop: step.Subagent, AgentType: agentType})
	return seat.Model
}

// Band returns the range of the step's automatic picks.
func (s State) Band(f Facts) Band {
	usual := s.Usual[f.Step.Model]
	if seat, seated := f.Settings.SeatOf(f.Step); seated {
		return seat.Band(usual)
	}
	return f.Settings.BandOn(f.Levels, usual.Or(f.Step.ClientLevel))
}
