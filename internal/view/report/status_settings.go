package report

import (
	"context"
	"fmt"

	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/router/policy"
)

// DefaultMode is the mode that new conversations get.
type DefaultMode struct {
	Mode   policy.Mode   `json:"mode"`
	Origin config.Origin `json:"origin"`
}

// DefaultModeOf reads the mode from the settings.
func DefaultModeOf(cfg *config.Config) DefaultMode {
	return DefaultMode{config.Mode.Get(cfg), cfg.Origin(config.Mode.Key)}
}

// String says what the mode is, where it comes from, and what it does.
func (m DefaultMode) String() string {
	return Clean(fmt.Sprintf("%s (from %s): %s", m.Mode, m.Origin, ModeMeaning(m.Mode)))
}

// ModeMeaning says what a mode does.
func ModeMeaning(mode policy.Mode) string {
	switch mode {
	case policy.Enforce:
		return "the router's picks go out"
	case policy.Shadow:
		return "picks are logged, and nothing is changed"
	default:
		return "nothing is picked or changed"
	}
}

// Goal is what the settings allow a user at one usual level.
type Goal struct {
	Goal policy.Goal `json:"goal"`
	Band policy.Band `json:"band"`
	// Usual is the level that Band is worked out for. Assumed says that no conversation has shown the user's.
	Usual   level.Level `json:"usual"`
	Assumed bool        `json:"usual_assumed"`
}

// GoalOf returns the band at a conversation's usual level. The conversation may be nil.
func GoalOf(cfg *config.Config, c *Conversation) Goal {
	goal := Goal{Goal: config.Goal.Get(cfg), Usual: level.Medium, Assumed: true}
	if c != nil && c.Usual >= level.Low {
		goal.Usual, goal.Assumed = c.Usual, false
	}
	goal.Band = cfg.Policy().Band(goal.Usual)
	return goal
}

// Raises reports whether a pick can go above the usual level, and so cost more.
func (g Goal) Raises() bool { return g.Band.Ceiling > g.Usual }

func (g Goal) String() string {
	band, usual := fmt.Sprintf("run from %s to %s", g.Band.Floor, g.Band.Ceiling), "at your usual level of"
	if g.Band.Floor == g.Band.Ceiling {
		band = "stay at " + g.Band.Floor.String()
	}
	if g.Assumed {
		usual = "if your usual level is"
	}
	return fmt.Sprintf("%s: picks %s %s %s", g.Goal, band, usual, g.Usual)
}

func settingsSection(_ context.Context, in StatusInput) (any, []Line, error) {
	mode, goal := DefaultModeOf(in.Config), GoalOf(in.Config, in.Current)
	data := struct {
		DefaultMode
		Goal
		Classifier string `json:"classifier"`
	}{mode, goal, in.Classifier}

	lines := labelled("Mode", mode.String())
	if c := in.Current; c != nil && c.Mode != "" && c.Mode != mode.Mode {
		lines = append(lines, Line{Text: fmt.Sprintf("conversation %s is in %s mode", c.Short, c.Mode)})
	}
	return data, append(lines, Line{"Goal", goal.String()}, Line{"Classifier", in.Classifier}), nil
}
