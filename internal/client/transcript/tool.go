package transcript

import (
	"cmp"
	"slices"
	"strings"

	"effort/internal/router/step"
	"effort/internal/wire"
)

const maxToolInput = 2000

// The clients' built-in tools, in lower case.
var (
	shells    = []string{"bash", "powershell", "shell", "run_shell_command"}
	readers   = []string{"read", "read_file"}
	searchers = []string{"grep", "grep_search", "search_file_content"}
	listers   = []string{"glob", "ls", "list", "find", "list_directory", "read_many_files"}
	editors   = []string{"edit", "multiedit", "write", "notebookedit", "write_file", "replace", "apply_patch", "patch", "invalid"}

	// neverRan opens the error of a call that was refused or mistyped.
	neverRan = []string{
		"<tool_use_error>", "The user doesn't want", "[Request interrupted", "Permission to ", "Permission for ",
		"Claude requested permissions", "The user rejected", "Tool ", "Validation failed for tool", "Command aborted",
	}
	noMatches = []string{"No matches found", "No files found"}
)

// call is a tool call that waits for its result.
type call struct {
	name, input string
	// source is the path that a successful result is read from.
	source string
}

func newCall(name string, arguments wire.Value) call {
	args := split(arguments)
	path := cmp.Or(args.text("file_path"), args.text("filePath"), args.text("path"), args.text("absolute_path"), args.text("dir_path"))
	c := call{name: name, input: args.get("command").Head(maxToolInput)}
	switch {
	case c.isOneOf(readers):
		c.input, c.source = path, path
	case c.isOneOf(editors):
		c.input = path
	case c.isOneOf(searchers) && (name != "Grep" || args.is("output_mode", "content")):
		c.source = cmp.Or(path, ".")
	}
	if c.input == "" {
		c.input = string(arguments.Raw[:min(len(arguments.Raw), maxToolInput)])
	}
	return c
}

func (c call) isOneOf(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, c.name) })
}

// finish describes a call by its result, a string or an array of text parts.
func (c call) finish(out sink, result wire.Value, failed bool) step.Tool {
	tool := step.Tool{Name: c.name, Input: c.input, Result: step.OK}
	tool.ReadOnly = c.isOneOf(readers) || c.isOneOf(searchers) || c.isOneOf(listers)
	if !failed && c.source == "" && out.evidenceOnly {
		return tool
	}
	output := result.Ends(step.MaxOutput / 2)
	if !result.IsString() {
		output = textOf(result)
	}
	output = cut(output, step.MaxOutput)
	switch {
	case failed && (tool.ReadOnly || c.isOneOf(editors) || hasAnyPrefix(output, neverRan...)):
		tool.Result = step.Excused
	case failed && c.name == "Bash" && !hasAnyPrefix(output, "Exit code ", "Command timed out"):
		// Claude Code reports a command that it refused to run as an error too.
		tool.Result = step.Excused
	case failed:
		tool.Result = step.Failed
	case !hasAnyPrefix(output, noMatches...):
		tool.Source = c.source
	}
	if tool.Source != "" || !out.evidenceOnly {
		tool.Output = output
	}
	return tool
}

// waiting holds calls by their ids until their results come.
type waiting[T any] map[string]T

func (w waiting[T]) put(id string, value T) {
	if len(w) >= maxPending {
		clear(w)
	}
	w[id] = value
}

func (w waiting[T]) take(id string) T {
	value := w[id]
	delete(w, id)
	return value
}
