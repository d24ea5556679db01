package config

import (
	"slices"

	"effort/internal/router/level"
	"effort/internal/router/policy"
)

// roster is the seats, and by name the pin and the ceiling that the user gave each.
type roster struct {
	Seats []policy.Seat
	ends  map[string]policy.Band
}

// SeatEnds returns the ends of a seat's band that the user set. One left to its default is Unset.
func (c *Config) SeatEnds(name string) (pin, ceiling level.Level) {
	ends := seats.Get(c).ends[name]
	return ends.Floor, ends.Ceiling
}

// Roster returns the default seats with the user's changes.
func (c *Config) Roster() []policy.Seat {
	if changed := seats.Get(c).Seats; changed != nil {
		return changed
	}
	return policy.DefaultSeats()
}

func readSeats(v Value, _ roster) (roster, error) {
	r := roster{policy.DefaultSeats(), map[string]policy.Band{}}
	err := v.each(func(table Value) (err error) {
		name := folded(table.Name)
		i := slices.IndexFunc(r.Seats, func(seat policy.Seat) bool { return seat.Name == name })
		if i < 0 {
			i, r.Seats = len(r.Seats), append(r.Seats, policy.Seat{Name: name})
		}
		r.Seats[i], r.ends[name], err = readSeat(table, r.Seats[i])
		return err
	})
	return r, err
}

// readSeat changes a seat, and also returns the ends as given.
// Only one that the user has declared takes subagents, by default those of its own name.
func readSeat(table Value, seat policy.Seat) (policy.Seat, policy.Band, error) {
	var pin, ceiling level.Level
	seat.Agents = []string{seat.Name}
	err := table.ReadFields(Fields{
		"model":   Field(&seat.Model, Text()),
		"pin":     Field(&pin, Level(level.Low, level.XHigh)),
		"ceiling": Field(&ceiling, Level(level.Low, level.Max)),
		"judge":   Field(&seat.Judge, Bool()),
		"agents":  Field(&seat.Agents, List(Text())),
	})
	if err == nil && ceiling != level.Unset && pin > ceiling {
		err = table.Errorf("the pin, %s, is above the ceiling, %s: lower the pin or raise the ceiling", pin, ceiling)
	}
	// An end that the user set moves a default at the other end out of its way.
	seat.Pin, seat.Ceiling = pin.Or(min(seat.Pin, ceiling.Or(level.Max))), ceiling.Or(seat.Ceiling)
	return seat, policy.Band{Floor: pin, Ceiling: ceiling}, err
}
