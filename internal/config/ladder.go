package config

import (
	"effort/internal/router/level"
	"effort/internal/solve/ladder"
)

// The settings of the ladder and of its check.
var (
	CheckCommand = Define(Info{
		Key: "check", Arg: "COMMAND", UserOnly: true,
		Help: "the shell command that tells whether the work is done, such as \"go test ./...\"",
	}, Text())

	CheckTimeout = Define(Info{
		Key: "check_timeout", Arg: "TIME", Default: "10m",
		Help: "how long the check may run before it is stopped and counts as failed",
	}, positiveTime)

	FollowUp = Define(Info{
		Key: "follow_up", Arg: "BOOL", Default: "false", UserOnly: true,
		Help: "in Claude Code, run the check after a turn that edited files, and send one follow-up a level higher if it fails",
	}, Bool())

	Ladder = Define(Info{
		Key: "ladder", Arg: "LEVELS",
		Help: "the level of each attempt, such as low,high, in place of the model's own rungs",
	}, readRungs)

	Workers = Define(Info{
		Key: "workers", Arg: "SEATS", Default: "worker",
		Help: "the seats that may make the first attempt, cheapest first",
	}, List(Text()))
)

func readRungs(v Value, _ []level.Level) ([]level.Level, error) {
	rungs, err := List(Level(level.Low, level.Max))(v, nil)
	if err != nil {
		return nil, err
	}
	if err := ladder.Rungs(rungs).Validate(); err != nil {
		return nil, v.Errorf("%v", err)
	}
	return rungs, nil
}
