// Package policy decides which level is wanted, and why.
// It is pure: values in, values out. Whether a level can be delivered is package shift's question.
package policy

import (
	"fmt"

	"effort/internal/router/level"
)

// Mode says whether the router's picks act.
type Mode string

// Shadow logs the pick and acts only on what the user typed.
const (
	Off     Mode = "off"
	Shadow  Mode = "shadow"
	Enforce Mode = "enforce"
)

// Goal sets the band for automatic picks.
type Goal string

// See Settings.Band for what each goal allows.
const (
	Save     Goal = "save"
	Balanced Goal = "balanced"
	Quality  Goal = "quality"
)

// Goals lists them, the cheapest first.
var Goals = [...]Goal{Save, Balanced, Quality}

// Steps says what may happen to the level inside a turn.
type Steps string

const (
	// Raise adds levels after failed tool calls.
	Raise Steps = "raise"
	// Rule also runs the step after a clean tool result at low.
	Rule Steps = "rule"
	// Checkpoint asks the classifier before each generation that no lease covers.
	Checkpoint Steps = "checkpoint"
)

// Settings are the parts of the user's configuration that the policy reads.
type Settings struct {
	Mode Mode
	Goal Goal
	// Floor and Ceiling, when set, replace either end of the goal's band.
	Floor, Ceiling level.Level
	// Threshold is the cumulative probability that a pick must reach. Zero means the classifier's own.
	Threshold float64
	Steps     Steps
	Subagents Subagents
	// Confidence is the bar that each answer at a checkpoint must reach. Zero means DefaultConfidence.
	Confidence float64
	// Disabled turns the router off in every conversation whose user has not turned it on.
	Disabled bool
	// Trial is the share of the work that is left at the client's level, for comparison.
	Trial  float64
	Tables Tables
	Seats  []Seat
}

// Band is the range that automatic picks stay in.
type Band struct {
	Floor   level.Level `json:"floor"`
	Ceiling level.Level `json:"ceiling"`
}

// Clamp returns the level of the band that is nearest to l.
func (b Band) Clamp(l level.Level) level.Level { return min(max(l, b.Floor), b.Ceiling) }

// Excluding is what a reason gains when its pick lies outside the band.
func (b Band) Excluding(pick level.Level) string {
	if pick < b.Floor {
		return fmt.Sprintf(" (%s would do, but your settings ask for at least %s)", pick, b.Floor)
	}
	return fmt.Sprintf(" (%s would fit, but your settings allow at most %s)", pick, b.Ceiling)
}

func (b Band) String() string {
	if b.Floor == b.Ceiling {
		return b.Floor.String()
	}
	return b.Floor.String() + " to " + b.Ceiling.String()
}

// Band returns the band for a user whose usual level is the given one.
func (s Settings) Band(usual level.Level) Band { return s.BandOn(nil, usual) }

// BandOn is Band on a model that has only the given levels.
func (s Settings) BandOn(levels []level.Level, usual level.Level) Band {
	usual = Band{level.Low, level.XHigh}.Clamp(usual)
	band := Band{level.Low, usual}
	switch s.Goal {
	case Quality:
		band = Band{usual, level.XHigh}
	case Balanced:
		if up := usual.Up(levels); up <= level.High {
			band.Ceiling = up
		}
	}
	// An end that the user set outright moves the other end out of its way.
	if s.Floor != level.Unset {
		band = Band{s.Floor, max(s.Floor, band.Ceiling)}
	}
	if s.Ceiling != level.Unset {
		band = Band{min(band.Floor, s.Ceiling), s.Ceiling}
	}
	return band
}
