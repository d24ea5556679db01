// Package habits is how pi shows itself in its model requests.
package habits

import (
	"strings"

	"effort/internal/client/habit"
	"effort/internal/client/toolcall"
	"effort/internal/wire"
)

// SkillOpening starts a prompt that runs a skill, whose name comes next.
const SkillOpening = `<skill name="`

// Habits are pi's.
var Habits = &habit.Habits{
	Name:         "pi",
	Sent:         sent,
	SideOpenings: []string{"<conversation>\n"},
	Openings:     []habit.Opening{{Kind: habit.Summary, Texts: []string{"The conversation history before this point was compacted"}}},
	AnyForm:      true,
	Envelopes: []habit.Envelope{
		{Open: `<file name="`, Close: "</file>", Attached: true},
		{Open: SkillOpening, Close: "</skill>", Attached: true},
		{Open: "The following is a summary of a branch that this conversation came back from:", Close: "</summary>"},
	},
	FlagsAll:   true,
	ReadResult: readResult,
}

func sent(r habit.Request) bool {
	agent := strings.ToLower(r.Header.Get("User-Agent"))
	return agent == "pi" || strings.HasPrefix(agent, "pi/")
}

// readResult stands in for the error flag where an API has none: pi ends a failed command's output with the cause.
func readResult(c *toolcall.Call, _ wire.Value) {
	const lastBytes = 400
	if c.Status == toolcall.Unmarked && c.IsShell() {
		c.Status, c.FlagsAll = toolcall.Flag(strings.Contains(c.Output[max(0, len(c.Output)-lastBytes):], "Command timed out")), false
	}
}
