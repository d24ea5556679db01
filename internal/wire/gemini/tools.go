package gemini

import (
	"effort/internal/client/habit"
	"effort/internal/client/toolcall"
	"effort/internal/router/step"
	"effort/internal/wire"
	"effort/internal/wire/dialog"
)

// describeTools pairs each result with its call in the last reply: by id, else by name and order.
func describeTools(reply, tail []part, client *habit.Habits) []step.Tool {
	calls := map[string][]wire.Value{}
	for _, p := range reply {
		if p.kind == call {
			for _, key := range []string{"id", "name"} {
				name := p.value.Get(key).Text()
				calls[name] = append(calls[name], p.value)
			}
		}
	}
	var tools []step.Tool
	seen := map[string]bool{}
	for _, p := range tail {
		if p.kind != result {
			continue
		}
		// A resumed client may send each result twice.
		id, name := p.value.Get("id").Text(), p.value.Get("name").Text()
		if id != "" && seen[id] {
			continue
		}
		seen[id] = true
		var arguments wire.Value
		if id != "" && len(calls[id]) > 0 {
			arguments = calls[id][0].Get("args")
		} else if waiting := calls[name]; len(waiting) > 0 {
			arguments, calls[name] = waiting[0].Get("args"), waiting[1:]
		}
		tools = append(tools, describeTool(name, arguments, p.value.Get("response"), client))
	}
	return tools
}

func describeTool(name string, arguments, response wire.Value, client *habit.Habits) step.Tool {
	// The response is the client's own object, so only one that flags every failure means anything by no error.
	output, status := response.Get("error"), toolcall.Flagged
	if !output.Present() {
		if output, status = response.Get("output"), toolcall.Unmarked; !output.Present() {
			output = response.Get("content")
		}
		if client.FlagsAll {
			status = toolcall.Unflagged
		}
	}
	return dialog.DescribeTool(client, name, arguments, output, status)
}
