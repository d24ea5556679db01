package config

import (
	"errors"
	"fmt"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/skills"
	"effort/internal/solve/ladder"
)

// InBandUse says when a change of effort may be placed inside the history.
type InBandUse string

// InBandAuto does so only where a conversation resumed without the router still works.
const (
	InBandAuto InBandUse = "auto"
	InBandOn   InBandUse = "on"
	InBandOff  InBandUse = "off"
)

func floorBelowCeiling(c *Config) error {
	floor, ceiling := Floor.Get(c), Ceiling.Get(c)
	if ceiling == level.Unset || floor <= ceiling {
		return nil
	}
	// The end that a project or a client's settings gave is the one to leave out.
	if c.yields(c.Origin(Ceiling.Key)) > c.yields(c.Origin(Floor.Key)) {
		return &Error{Origin: c.Origin(Ceiling.Key), Err: fmt.Errorf(
			"the ceiling, %s, is below the floor, %s (from %s): raise the ceiling or lower the floor", ceiling, floor, c.Origin(Floor.Key))}
	}
	return &Error{Origin: c.Origin(Floor.Key), Err: fmt.Errorf(
		"the floor, %s, is above the ceiling, %s (from %s): lower the floor or raise the ceiling", floor, ceiling, c.Origin(Ceiling.Key))}
}

func (c *Config) warnOfIdleSkillsListing() {
	if SkillsListing.Get(c) == "names" && Skills.Get(c) != skills.Inject {
		c.warn("skills_listing = names does nothing until you set skills = inject.")
	}
}

func readRungs(v Value, _ []level.Level) ([]level.Level, error) {
	rungs, err := List(Level(level.Low, level.Max))(v, nil)
	if err != nil {
		return nil, err
	}
	return rungs, v.locate(ladder.Rungs(rungs).Validate())
}

// ParseRungs reads a level or a ladder as the ladder setting does.
func ParseRungs(text string) (ladder.Rungs, error) {
	rungs, err := readRungs(Value{raw: text}, nil)
	if located, is := errors.AsType[*Error](err); is {
		err = located.Err
	}
	return rungs, err
}

// Policy returns the settings that the policy reads.
func (c *Config) Policy() policy.Settings {
	return policy.Settings{
		Mode:       Mode.Get(c),
		Goal:       Goal.Get(c),
		Floor:      Floor.Get(c),
		Ceiling:    Ceiling.Get(c),
		Threshold:  Threshold.Get(c),
		Steps:      Steps.Get(c),
		Subagents:  Subagents.Get(c),
		Confidence: Confidence.Get(c),
		Disabled:   !Enabled.Get(c),
		Trial:      Trial.Get(c),
		Tables:     c.Tables(),
		Seats:      c.Roster(),
	}
}
