package responses

import (
	"bytes"
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"effort/internal/client/habit"
	"effort/internal/client/toolcall"
	"effort/internal/router/step"
	"effort/internal/wire"
	"effort/internal/wire/dialog"
)

const (
	// statusBytes is how much of an output's start is searched for its status.
	statusBytes = 400
	// scriptBytes bounds what is read of a script and of each result that it prints.
	scriptBytes = 64 << 10
)

var (
	exitLine     = regexp.MustCompile(`^(?:Process exited with code|Exit code:) (-?\d+)`)
	exitLastLine = regexp.MustCompile(`\\nCommand exited with code (-?\d+)(?:\\n)?"$`)
	exitField    = regexp.MustCompile(`"exit_code":\s*(-?\d+)`)
	// commandKey ends with the quote that opens a command in a script.
	commandKey = regexp.MustCompile(`^cmd["']?\s*:\s*["'\x60]`)

	// refusals open the output of a call that was refused or mistyped.
	refusals = []string{
		"apply_patch verification failed", "unsupported call", "unsupported custom tool call",
		"failed to parse function arguments", "exec command rejected", "patch rejected", "aborted",
	}
)

// tools pairs each output with its call in the last reply.
func (r *request) tools(outputs []item, client *habit.Habits) []step.Tool {
	calls := map[string]wire.Value{}
	for _, it := range r.lastReply() {
		calls[it.Get("call_id").Text()] = it.Value
	}
	var tools []step.Tool
	for _, out := range outputs {
		call := calls[out.Get("call_id").Text()]
		if client.ReadResult != nil {
			tools = append(tools, dialog.DescribeTool(client, call.Get("name").Text(), call.Get("arguments"), out.Get("output"), toolcall.Unmarked))
			continue
		}
		tools = append(tools, Tools(call, out.Value)...)
	}
	return tools
}

// Tools says how a call ended, given its item and that of its output. A script gives one result for each
// command that it ran.
func Tools(call, out wire.Value) []step.Tool {
	tools := results(call, out)
	last := &tools[len(tools)-1]
	last.Output = endsOfTexts(textsOf(out.Get("output")))
	last.Source = sourceOf(*last, call)
	return tools
}

// ToolsWithEvidence is Tools without the Output of a call that can have no Source, which saves decoding most results.
func ToolsWithEvidence(call, out wire.Value) []step.Tool {
	if tools := results(call, out); !slices.Contains(sourceTools, tools[0].Name) {
		return tools
	}
	return Tools(call, out)
}

// results reads each status from the text, since the API has no error flag.
func results(call, out wire.Value) []step.Tool {
	// One pass, since the output is long.
	var kind, result, status wire.Value
	s := wire.NewScanner(out.Raw)
	s.Members(func(key []byte) {
		switch value := s.Value(); string(key) {
		case "type":
			kind = value
		case "output":
			result = value
		case "status":
			status = value
		}
	})
	name := cmp.Or(call.Get("name").Text(), strings.TrimSuffix(kind.Text(), "_call_output"))
	texts := textsOf(result)
	if len(texts) > 0 && bytes.HasPrefix(texts[0].Raw, []byte(`"Script `)) && call.Get("input").Present() {
		return scriptTools(name, call.Get("input").Head(scriptBytes), texts)
	}
	facts := toolcall.Call{Input: commandOf(call)}
	switch status := status.Text(); {
	case name == "apply_patch" && status == "failed":
		facts.Status = toolcall.Refused
	case name == "apply_patch" && status == "completed" && !call.Get("name").Present():
		facts.Status = toolcall.Passed
	case len(texts) > 0 && texts[0].IsString():
		if facts.ExitCode = exitCode(texts[0]); facts.ExitCode == "" && isRefusal(texts[0].Head(statusBytes)) {
			facts.Status = toolcall.Refused
		}
	default:
		for _, entry := range result.Elements() {
			if code := entry.Get("outcome", "exit_code"); code.Present() && (facts.ExitCode == "" || facts.ExitCode == "0") {
				facts.ExitCode = string(code.Raw)
			}
		}
	}
	return []step.Tool{toolOf(name, facts)}
}

// toolOf goes by a stated status alone. With no error flag, a tool's name says nothing of how it ended.
func toolOf(name string, facts toolcall.Call) step.Tool {
	return step.Tool{Name: name, Input: facts.Input, Result: facts.Result(), ReadOnly: onlyReads(name, facts.Input)}
}

// commandOf returns a call's command line, or else all its arguments.
func commandOf(call wire.Value) string {
	arguments := wire.Parse(call.Get("arguments").Bytes())
	if !arguments.Present() {
		arguments = call.Get("action")
	}
	for _, key := range []string{"cmd", "command", "commands"} {
		command := arguments.Get(key)
		if command.IsString() {
			return command.Text()
		}
		var words []string
		for _, word := range command.Elements() {
			words = append(words, word.Text())
		}
		if len(words) == 3 && (words[1] == "-lc" || words[1] == "-c") {
			return words[2]
		} else if len(words) > 0 {
			return strings.Join(words, " ")
		}
	}
	if len(arguments.Raw) > 0 {
		return string(arguments.Raw)
	}
	return cmp.Or(call.Get("input").Head(scriptBytes), call.Get("arguments").Head(scriptBytes))
}

func exitCode(text wire.Value) string {
	head := text.Head(statusBytes)
	// What follows the header is the command's own output, which may quote any status.
	header, _, _ := strings.Cut(head, "Output:")
	for line := range strings.Lines(header) {
		if match := exitLine.FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	if match := exitLastLine.FindSubmatch(text.Raw[max(0, len(text.Raw)-statusBytes):]); match != nil {
		return string(match[1])
	}
	if strings.HasPrefix(head, `{"output"`) {
		return string(wire.Parse(text.Bytes()).Get("metadata", "exit_code").Raw)
	}
	return ""
}

func isRefusal(text string) bool {
	firstLine, _, _ := strings.Cut(text, "\n")
	return strings.Contains(firstLine, "rejected by user") || wire.HasPrefix(firstLine, refusals...)
}

// scriptTools reads a result of code mode, which says "Script completed" also when a command failed.
// An exit code is on the wire only if the script printed it.
func scriptTools(name, script string, texts []wire.Value) []step.Tool {
	commands := scriptCommands(script)
	whole := toolcall.Call{Input: cmp.Or(strings.Join(commands, "\n"), script)}
	var codes []string
	for _, text := range texts[1:] {
		head := text.Head(statusBytes)
		if thrown, ok := strings.CutPrefix(head, "Script error:\n"); ok && isRefusal(thrown) {
			whole.Status = toolcall.Refused
		}
		if (strings.HasPrefix(head, "{") || strings.HasPrefix(head, "[")) && bytes.Contains(text.Raw, []byte("exit_code")) {
			for _, match := range exitField.FindAllStringSubmatch(text.Head(scriptBytes), -1) {
				codes = append(codes, match[1])
			}
		}
	}

	switch {
	case whole.Status == toolcall.Refused:
	case strings.HasPrefix(texts[0].Head(statusBytes), "Script failed"):
		whole.Status = toolcall.Flagged
	case len(codes) > 0 && len(codes) == len(commands):
		tools := make([]step.Tool, len(codes))
		for i, command := range commands {
			tools[i] = toolOf(name, toolcall.Call{Input: command, ExitCode: codes[i]})
		}
		return tools
	case slices.ContainsFunc(codes, func(code string) bool { return code != "0" }):
		whole.Status = toolcall.Flagged
	case len(codes) > len(commands):
		whole.Status = toolcall.Passed
	}
	return []step.Tool{toolOf(name, whole)}
}

// scriptCommands finds the string literals behind "cmd:". One pattern for it all is far slower.
func scriptCommands(script string) []string {
	var commands []string
	for from := 0; ; {
		at := strings.Index(script[from:], "cmd")
		if at < 0 {
			return commands
		}
		at += from
		from = at + len("cmd")
		key := commandKey.FindString(script[at:])
		if key == "" || at > 0 && syntax.IsWordChar(rune(script[at-1])) {
			continue
		}
		start := at + len(key) - 1
		if literal := toolcall.LiteralAt(script[start:]); literal != "" {
			commands = append(commands, cmp.Or(wire.Parse([]byte(literal)).Text(), literal[1:len(literal)-1]))
			from = start + len(literal)
		}
	}
}
