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
		return "the router picks a level for each turn, and it is sent"
	case policy.Shadow:
		return "the router's picks are only logged, not sent"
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

	modes, goals := []string{mode.String()}, []string{goal.String()}
	// Flags and commands can give a conversation other settings than those that a new one gets.
	if c := in.Current; c != nil && c.Mode != "" && c.Mode != mode.Mode {
		modes = []string{
			fmt.Sprintf("%s in conversation %s: %s", c.Mode, c.Short, ModeMeaning(c.Mode)),
			fmt.Sprintf("a new one starts in %s (from %s), unless --mode was given; `effort mode %s` changes that", mode.Mode, mode.Origin, c.Mode),
		}
	}
	if c := in.Current; c != nil && c.goal != "" && c.goal != goal.Goal {
		goals = []string{fmt.Sprintf("%s in conversation %s", c.goal, c.Short), "a new one gets " + goal.String()}
	}
	lines := append(labelled("Mode", modes...), labelled("Goal", goals...)...)
	if share := config.Trial.Get(in.Config); share > 0 {
		lines = append(lines, Line{"Trial", fmt.Sprintf("in enforce mode %.3g%% of the work stays at your own level, to compare with the rest", 100*share)})
	}
	return data, lines, nil
}
