package dialog

import (
	"slices"
	"strings"

	"effort/internal/client/toolcall"
	"effort/internal/router/step"
	"effort/internal/wire"
)

const maxPlan = 100_000

func describeTool(c, r part, client string, flags bool) step.Tool {
	arguments := c.body
	if arguments.IsString() {
		arguments = wire.Parse(arguments.Bytes())
	}
	facts := toolcall.New(c.name, arguments)
	facts.Output, facts.FlagsAll = textOf(r.body, step.MaxOutput/2), client == ClaudeCode || client == Pi
	if flagged := string(r.isError.Raw) == "true"; flagged || flags {
		facts.Status = toolcall.Flag(flagged)
	}
	switch {
	case facts.Status == toolcall.Flagged || !facts.IsShell():
	case client == Opencode && c.name == "shell":
		facts.Status = toolcall.Flag(strings.HasSuffix(strings.TrimSpace(facts.Output), "Timed out before completion"))
	case client == Opencode:
		facts.Status = toolcall.Unmarked
	case client == Pi && !flags:
		facts.Status, facts.FlagsAll = toolcall.Flag(strings.Contains(facts.Output[max(0, len(facts.Output)-400):], "Command timed out")), false
	}
	return facts.Tool()
}

// approvedPlan returns the plan that a result of Claude Code's ExitPlanMode approves.
func approvedPlan(tool step.Tool, r part) (plan string, approved bool) {
	if tool.Name != "ExitPlanMode" || tool.Result != step.OK || !hasPrefix(tool.Output, "User has approved") {
		return "", false
	}
	_, plan, _ = strings.Cut(textOf(r.body, maxPlan), "## Approved Plan")
	_, plan, _ = strings.Cut(plan, "\n")
	plan, _, _ = strings.Cut(plan, reminderTag)
	return strings.TrimSpace(plan), true
}

// embeddedMessages returns what was typed mid-turn from the reminders that end a result.
func embeddedMessages(tool step.Tool) []string {
	var n news
	rest := strings.TrimSpace(tool.Output)
	for strings.HasSuffix(rest, reminderEnd) {
		at := strings.LastIndex(rest, reminderTag)
		if at < 0 {
			break
		}
		n.addText(rest[at:])
		rest = strings.TrimSpace(rest[:at])
	}
	slices.Reverse(n.midTurn)
	return n.midTurn
}
