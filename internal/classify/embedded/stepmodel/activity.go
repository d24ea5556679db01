package stepmodel

import (
	"slices"
	"strings"

	"effort/internal/router/step"
)

// A clue groups words that share evidence. What a group says about reasoning is learned.
type clue struct {
	// name holds parts of a tool's name, and command whole words of a shell command.
	name, command string
}

// activities are what a tool call can be for, whichever client made it. One command may be several.
var activities = [...]clue{
	{name: "read view", command: "cat sed head tail nl"},
	{name: "grep glob search find list", command: "rg grep find ls"},
	{name: "edit write patch replace", command: "apply_patch tools.apply_patch Patch"},
	{name: "stdin wait sleep taskoutput", command: "sleep tools.write_stdin session_id"},
	{name: "todo plan taskcreate taskupdate tasklist", command: "tools.update_plan"},
	{name: "agent skill question"},
	{name: "web fetch mcp", command: "curl"},
	{command: "test pytest"},
	{command: "lint build check vet clippy tsc fmt format"},
	{command: "diff show"},
	{command: "status log branch"},
	{command: "add commit"},
	{command: "push create"},
	{command: "fetch rebase merge checkout switch"},
	{command: "gh"},
	{command: "api graphql comments reviews"},
}

// countActivities adds the call to the count of each activity that it is part of.
func countActivities(call step.Tool, counts *[len(activities)]int) {
	name := strings.ToLower(call.Name)
	// A script for a code-mode tool spells its commands' line ends out.
	words := strings.FieldsFunc(strings.ReplaceAll(call.Input, `\n`, " "), endsWord)
	for i, activity := range activities {
		named := slices.ContainsFunc(strings.Fields(activity.name), func(part string) bool { return strings.Contains(name, part) })
		ran := slices.ContainsFunc(strings.Fields(activity.command), func(word string) bool { return slices.Contains(words, word) })
		counts[i] += count(named || ran)
	}
}

// endsWord keeps a path in one piece, so that a folder called test is not a test run.
func endsWord(r rune) bool { return r <= ' ' || r == '`' || strings.ContainsRune(`"'();:,|&{}[]\`, r) }

// Each group is counted in the lower-case text of new tool output, or of the last reply.
var (
	outputSigns = [...][]string{
		{"error", "panic"}, {"fail"}, {"warning"}, {"passed", "success", "\nok"}, {"not found", "no such"},
		{"\n@@"}, {"conflict"}, {"truncated"}, {"func ", "fn ", "def ", "function "}, {"should", "because", "instead"},
	}
	replySigns = [...][]string{
		{"check", "look", "inspect", "read", "understand"}, {"commit", "push"}, {"test", "run"},
		{"but ", "however", "actually", "still"}, {"add", "updat", "fix", "implement"},
	}
)

func countSigns(text string, groups [][]string, counts []int) {
	text = strings.ToLower(text)
	for i, signs := range groups {
		for _, sign := range signs {
			counts[i] += strings.Count(text, sign)
		}
	}
}
