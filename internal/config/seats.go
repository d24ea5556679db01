package config

import (
	"slices"
	"strings"

	"effort/internal/level"
	"effort/internal/policy"
)

var seats = Define(Info{
	Key:  "seats",
	Help: "tables such as [seats.worker], with a model, a pin and a ceiling, which add to the roster or change it",
}, readSeats)

// Roster returns the default seats with the user's changes.
func (c *Config) Roster() []policy.Seat {
	if roster := seats.Get(c); roster != nil {
		return roster
	}
	return policy.DefaultSeats()
}

func readSeats(v Value, _ []policy.Seat) ([]policy.Seat, error) {
	tables, err := v.Entries()
	if err != nil {
		return nil, err
	}
	roster := policy.DefaultSeats()
	for _, table := range tables {
		name := strings.ToLower(strings.TrimSpace(table.Name))
		i := slices.IndexFunc(roster, func(seat policy.Seat) bool { return seat.Name == name })
		if i < 0 {
			i, roster = len(roster), append(roster, policy.Seat{Name: name})
		}
		if roster[i], err = readSeat(table, roster[i]); err != nil {
			return nil, table.locate(err)
		}
	}
	return roster, nil
}

// readSeat changes a seat. Only one that the user has declared takes subagents, by default those of its own name.
func readSeat(table Value, seat policy.Seat) (policy.Seat, error) {
	var pin, ceiling level.Level
	text := Scalar(func(text string) (string, error) { return text, nil })
	seat.Agents = []string{seat.Name}
	err := table.ReadFields(Fields{
		"model":   Field(&seat.Model, text),
		"pin":     Field(&pin, Level(level.Low, level.XHigh)),
		"ceiling": Field(&ceiling, Level(level.Low, level.Max)),
		"judge":   Field(&seat.Judge, Bool()),
		"agents":  Field(&seat.Agents, List(text)),
	})
	if err == nil && ceiling != level.Unset && pin > ceiling {
		err = table.Errorf("the pin, %s, is above the ceiling, %s: lower the pin or raise the ceiling", pin, ceiling)
	}
	// An end that the user set moves a default at the other end out of its way.
	seat.Pin, seat.Ceiling = pin.Or(min(seat.Pin, ceiling.Or(level.Max))), ceiling.Or(seat.Ceiling)
	return seat, err
}
