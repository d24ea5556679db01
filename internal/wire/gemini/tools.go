package gemini

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"effort/internal/router/step"
	"effort/internal/wire"
	"effort/internal/wire/dialog"
)

const shellTool = "run_shell_command"

// Gemini CLI's tools.
var (
	sources = []string{"read_file", "grep_search", "search_file_content"}
	readers = slices.Concat(sources, []string{"read_many_files", "glob", "list_directory"})
	editors = []string{"replace", "write_file"}
)

var (
	// failedEnd matches the lines that the CLI puts after a command that failed or was killed.
	failedEnd = regexp.MustCompile(`\n(?:Exit Code|Signal): \S+(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*\s*$`)
	refusal   = regexp.MustCompile(`^(?:\[Operation Cancelled\]|Command was cancelled|Command rejected|Tool execution .*(?:denied|blocked)|Tool ".*" not found|params)`)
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
	tool := dialog.DescribeTool(name, arguments, output, flagged, client)
	if client != CLI {
		return tool
	}

	// The CLI wraps a result, and may add project context after it.
	said, _, _ := strings.Cut(strings.TrimPrefix(output.Text(), "<untrusted_context>\n"), "\n</untrusted_context>")
	tool.ReadOnly, tool.Result = slices.Contains(readers, name), step.OK
	switch {
	case (flagged || name == shellTool) && refusal.MatchString(said), flagged && (tool.ReadOnly || slices.Contains(editors, name)):
		tool.Result = step.Excused
	case flagged, name == shellTool && strings.HasPrefix(said, "Command was automatically cancelled"):
		tool.Result = step.Failed
	case name == shellTool && failedEnd.MatchString(said):
		tool.Result = wire.ExitResult(tool.Input, "1")
	case name == shellTool && !strings.HasPrefix(said, "Output: "):
		// It went to the background, or its output was masked.
		tool.Result = step.Unclear
	case slices.Contains(sources, name) && !strings.HasPrefix(said, "No matches found"):
		tool.Source = cmp.Or(arguments.Get("file_path").Text(), arguments.Get("dir_path").Text(), ".")
	}
	return tool
}
