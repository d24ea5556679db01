package config

import (
	"fmt"

	"effort/internal/router/level"
	"effort/internal/router/policy"
)

// InBandUse says when a change of effort may be placed inside the history.
type InBandUse string

// InBandAuto does so only where a conversation resumed without the router still works.
const (
	InBandAuto InBandUse = "auto"
	InBandOn   InBandUse = "on"
	InBandOff  InBandUse = "off"
)

// The settings that steer routing.
var (
	Mode = Define(Info{
		Key: "mode", Arg: "MODE", Default: string(policy.Shadow),
		Help: "off, shadow (log the pick, change nothing) or enforce",
	}, OneOf(policy.Off, policy.Shadow, policy.Enforce))

	Goal = Define(Info{
		Key: "goal", Arg: "GOAL", Default: string(policy.Balanced),
		Help: "save (only lower), balanced (also one level up, as far as high) or quality (only raise)",
	}, OneOf(policy.Save, policy.Balanced, policy.Quality))

	Floor = Define(Info{
		Key: "floor", Arg: "LEVEL",
		Help: "the lowest automatic level, in place of the goal's",
	}, Level(level.Low, level.XHigh))

	Ceiling = Define(Info{
		Key: "ceiling", Arg: "LEVEL",
		Help: "the highest automatic level, in place of the goal's",
	}, Level(level.Low, level.XHigh))

	Threshold = Define(Info{
		Key: "threshold", Arg: "P",
		Help: "the cumulative probability that a pick must reach, in place of the classifier's own; more picks higher",
	}, Number("a number above 0 and at most 1, such as 0.6", func(p float64) bool { return p > 0 && p <= 1 }))

	Steps = Define(Info{
		Key: "steps", Arg: "STEPS", Default: string(policy.Raise),
		Help: "inside a turn: raise (after failed tool calls), rule (also lower after clean ones) or checkpoint (ask the classifier)",
	}, OneOf(policy.Raise, policy.Rule, policy.Checkpoint))

	Confidence = Define(Info{
		Key: "confidence", Arg: "P", Default: fmt.Sprint(policy.DefaultConfidence),
		Help: "the confidence that each answer at a checkpoint must reach",
	}, Number("a number above 0 and at most 1, such as 0.85", func(p float64) bool { return p > 0 && p <= 1 }))

	Trial = Define(Info{
		Key: "trial", Arg: "SHARE", Default: "0",
		Help: "the share of the work that enforce mode leaves at the client's level, at random, to measure its effect",
	}, Number("a share from 0 up to but not including 1, such as 0.5", func(share float64) bool { return share >= 0 && share < 1 }))

	Enabled = Define(Info{
		Key: "enabled", Arg: "BOOL", Default: "true",
		Help: "false turns the router off in every conversation until /route on",
	}, Bool())

	ModelSwitch = Define(Info{
		Key: "model_switch", Arg: "BOOL", Default: "false",
		Help: "whether a route may move the main loop to another model",
	}, Bool())

	ShiftBudget = Define(Info{
		Key: "shift_budget", Arg: "DOLLARS", Default: "0.02",
		Help: "what one automatic change may cost in lost cache; inf lifts the limit",
	}, Number("dollars from 0 up, such as 0.05, or inf", func(dollars float64) bool { return dollars >= 0 }))

	InBand = Define(Info{
		Key: "inband", Arg: "WHEN", Default: string(InBandAuto),
		Help: "whether the proxy puts changes inside the history, which keeps the cache: auto, on or off",
	}, OneOf(InBandAuto, InBandOn, InBandOff))
)

func init() { Check(floorBelowCeiling) }

func floorBelowCeiling(c *Config) error {
	floor, ceiling := Floor.Get(c), Ceiling.Get(c)
	if ceiling == level.Unset || floor <= ceiling {
		return nil
	}
	// The end that a client's settings gave is the one to leave out.
	if c.input.clientIndex(c.Origin(Ceiling.Key)) > c.input.clientIndex(c.Origin(Floor.Key)) {
		return &Error{Origin: c.Origin(Ceiling.Key), Err: fmt.Errorf(
			"the ceiling, %s, is below the floor, %s (from %s): raise the ceiling or lower the floor", ceiling, floor, c.Origin(Floor.Key))}
	}
	return &Error{Origin: c.Origin(Floor.Key), Err: fmt.Errorf(
		"the floor, %s, is above the ceiling, %s (from %s): lower the floor or raise the ceiling", floor, ceiling, c.Origin(Ceiling.Key))}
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
		Confidence: Confidence.Get(c),
		Disabled:   !Enabled.Get(c),
		Trial:      Trial.Get(c),
		Tables:     c.Tables(),
		Seats:      c.Roster(),
	}
}
