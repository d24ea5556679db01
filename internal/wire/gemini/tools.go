package gemini

import (
	"effort/internal/client/gemini/habits"
	"effort/internal/client/toolcall"
	"effort/internal/router/step"
	"effort/internal/wire"
	"effort/internal/wire/dialog"
)

// describeTools pairs each result with its call in the last reply: by id, else by name and order.
func describeTools(reply, tail []part, client string) []step.Tool {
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
		// A resumed Gemini CLI sends each result twice.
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

func describeTool(name string, arguments, response wire.Value, client string) step.Tool {
	output, flagged := response.Get("error"), true
	if !output.Present() {
		output, flagged = response.Get("output"), false
	}
	if client == dialog.Opencode {
		output = response.Get("content")
	}
	if client != CLI {
		return dialog.DescribeTool(name, arguments, output, flagged, client)
	}
	facts := toolcall.New(name, arguments)
	facts.Output, facts.Status = output.Ends(step.MaxOutput/2), toolcall.Flag(flagged)
	habits.ReadResult(&facts, output)
	return facts.Tool()
}
