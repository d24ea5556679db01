// Package level defines the effort levels and their order.
package level

import (
	"fmt"
	"slices"
	"strings"
)

// Level is a reasoning effort. Levels compare with <, min and max.
// The zero value means that no level is named, and sorts below all others.
type Level int8

// None and Minimal exist on some providers' wires. The router reads them and never picks them.
const (
	Unset Level = iota
	None
	Minimal
	Low
	Medium
	High
	XHigh
	Max
)

var names = [...]string{"", "none", "minimal", "low", "medium", "high", "xhigh", "max"}

// String returns the lower-case name, which is empty for Unset.
func (l Level) String() string { return names[l] }

// FromWire reads any level that a provider knows, and gives Unset for other text.
func FromWire(text string) Level {
	return Level(max(0, slices.Index(names[:], strings.ToLower(strings.TrimSpace(text)))))
}

// Parse reads a level that a user may ask for: low to max, in any letter case.
func Parse(text string) (Level, error) {
	if l := FromWire(text); l >= Low {
		return l, nil
	}
	return Unset, fmt.Errorf("unknown level %q: use low, medium, high, xhigh or max", text)
}

// MarshalText implements encoding.TextMarshaler.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler. Empty text is Unset.
func (l *Level) UnmarshalText(text []byte) (err error) {
	if *l = FromWire(string(text)); *l == Unset && len(text) > 0 {
		_, err = Parse(string(text))
	}
	return err
}

// Or returns l, or fallback when l is Unset.
func (l Level) Or(fallback Level) Level {
	if l == Unset {
		return fallback
	}
	return l
}

// Snap returns l if it is offered, else the first offered level on the way from l to the client's.
// The client's own level counts as offered, and an empty offer takes every level.
func (l Level) Snap(offered []Level, client Level) Level {
	for len(offered) > 0 && l != client && !slices.Contains(offered, l) {
		if l < client {
			l++
		} else {
			l--
		}
	}
	return l
}

// Up returns the next offered level above l, or l if there is none. An empty offer takes every level.
func (l Level) Up(offered []Level) Level { return l.next(offered, 1) }

// Down is Up in the other direction.
func (l Level) Down(offered []Level) Level { return l.next(offered, -1) }

func (l Level) next(offered []Level, by Level) Level {
	for next := l + by; None <= next && next <= Max; next += by {
		if len(offered) == 0 || slices.Contains(offered, next) {
			return next
		}
	}
	return l
}
