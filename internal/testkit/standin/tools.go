package standin

import (
	"fmt"
	"slices"
)

// A Call is one tool call. Set Shell, Task, or Name with Input or Code.
type Call struct {
	Shell string // a command for whichever shell tool the request offers
	Task  string // a prompt for whichever subagent tool the request offers

	Name      string
	Namespace string         // Responses only
	Input     map[string]any // a function's arguments
	Code      string         // a custom tool's free-form input; Responses only
}

// calls returns the reply's tool calls in the form of the client that sent r.
func (r *Request) calls() []Call {
	var calls []Call
	for _, call := range r.Reply.Calls {
		switch {
		case call.Shell != "":
			calls = append(calls, r.shellCall(call.Shell))
		case call.Task != "":
			calls = append(calls, r.subagentCalls(call.Task)...)
		default:
			if call.Input == nil {
				call.Input = object{}
			}
			calls = append(calls, call)
		}
	}
	return calls
}

func (r *Request) offers(tool string) bool { return slices.Contains(r.Tools, tool) }

func (r *Request) shellCall(command string) Call {
	switch {
	case r.offers("Bash"): // Claude Code
		return Call{Name: "Bash", Input: object{"command": command, "description": "Run a command"}}
	case r.offers("exec"): // Codex in code mode; printing the whole result puts the exit code on the wire
		return Call{Name: "exec", Code: fmt.Sprintf("text(await tools.exec_command(%s))", marshal(object{"cmd": command}))}
	case r.offers("exec_command"): // Codex with classic tools
		return Call{Name: "exec_command", Input: object{"cmd": command}}
	case r.offers("run_shell_command"): // Gemini CLI
		return Call{Name: "run_shell_command", Input: object{"command": command}}
	case r.offers("shell") && r.offers("subagent"): // opencode 2
		return Call{Name: "shell", Input: object{"command": command}}
	default: // pi, opencode 1 and hand-written requests
		return Call{Name: "bash", Input: object{"command": command, "description": "Run a command"}}
	}
}

func (r *Request) subagentCalls(task string) []Call {
	switch {
	case r.offers("spawn_agent"): // Codex
		return []Call{
			{Name: "spawn_agent", Namespace: "collaboration", Input: object{"task_name": fmt.Sprintf("task_%d", r.Number), "message": task, "fork_turns": "none"}},
			{Name: "wait_agent", Namespace: "collaboration", Input: object{"timeout_ms": 60000}},
		}
	case r.offers("invoke_agent"): // Gemini CLI
		return []Call{{Name: "invoke_agent", Input: object{"agent_name": "generalist", "prompt": task}}}
	case r.offers("subagent"): // opencode 2
		return []Call{{Name: "subagent", Input: object{"description": "Subtask", "prompt": task, "agent": "general"}}}
	case r.offers("task"): // opencode 1
		return []Call{{Name: "task", Input: object{"description": "Subtask", "prompt": task, "subagent_type": "general"}}}
	default: // Claude Code
		return []Call{{Name: "Agent", Input: object{
			"description": "Subtask", "prompt": task, "subagent_type": "general-purpose", "run_in_background": false,
		}}}
	}
}

// toolNames lists the tools in a tool list, those inside namespaces included.
func toolNames(tools any) []string {
	var names []string
	list, _ := tools.([]any)
	for _, entry := range list {
		tool, _ := entry.(object)
		if inner, ok := tool["tools"]; ok {
			names = append(names, toolNames(inner)...)
		} else if name := text(tool, "name"); name != "" {
			names = append(names, name)
		}
	}
	return names
}
