package dialog

import (
	"slices"
	"strings"

	"effort/internal/client/habit"
	"effort/internal/client/toolcall"
	"effort/internal/router/step"
	"effort/internal/wire"
)

// DescribeTool says how a client's call ended. The arguments are an object or its JSON in a string, and the result
// a string or a list of text parts.
func DescribeTool(client *habit.Habits, name string, arguments, result wire.Value, status toolcall.Status) step.Tool {
	if arguments.IsString() {
		arguments = wire.Parse(arguments.Bytes())
	}
	c := toolcall.New(name, arguments)
	c.Output, c.Status, c.FlagsAll = textOf(result, step.MaxOutput/2), status, client.FlagsAll
	if client.ReadResult != nil {
		client.ReadResult(&c, result)
	}
	return c.Tool()
}

// embeddedMessages returns what was typed mid-turn from the reminders that end a result.
func (d *Dialog) embeddedMessages(tool step.Tool) []string {
	n := news{clients: d.Clients}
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
