// Package toolcall decides how a tool call ended. The proxy, the decision API and the transcript readers each
// hand it the facts that they have, so that they cannot disagree.
package toolcall

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"effort/internal/router/step"
	"effort/internal/wire"
)

// Status is what a client says of a call, apart from its output and exit code.
type Status uint8

const (
	// Unmarked is for a result that has no place for an error flag.
	Unmarked Status = iota
	// Unflagged says that the flag is not set, which some clients leave so for a failure.
	Unflagged
	// Flagged says that it is set.
	Flagged
	// Passed is certain, whatever the output says.
	Passed
	// Refused is for a call that was denied, cancelled or mistyped, and so never ran.
	Refused
)

// Flag returns the status that an error flag stands for.
func Flag(isError bool) Status {
	if isError {
		return Flagged
	}
	return Unflagged
}

// A Call holds the facts about one tool call.
type Call struct {
	Name, Input string
	// Source is the path that the call reads, if a success returns a file's content or matching lines.
	Source string
	// Output need hold only the two ends of a long result.
	Output string
	// ExitCode is empty unless the client states it apart from Output.
	ExitCode string
	Status   Status
	// FlagsAll says that the client flags every failure, and tells how each command that ran has ended.
	FlagsAll bool
}

// The clients' built-in tools, in lower case.
var (
	shells = []string{"bash", "powershell", "shell", "run_shell_command"}
	// sources return a file's content or matching lines, and listers only names.
	sources = []string{"read", "read_file", "grep", "grep_search", "search_file_content"}
	listers = []string{"glob", "find", "ls", "list", "list_directory", "read_many_files"}
	editors = []string{"edit", "multiedit", "write", "notebookedit", "write_file", "replace", "apply_patch", "patch"}
)

var (
	exitFirstLine = regexp.MustCompile(`^(?:Exit code:?|Process exited with code) (-?\d+)`)
	exitLastLine  = regexp.MustCompile(`(?:^|\n)(?:Command exited with code|Exited with code|Exit [Cc]ode:) (-?\d+)\s*$`)
	killed        = regexp.MustCompile(`(?m)^Command (?:timed out|terminated)`)
	// refusals open the output of a call that was denied or mistyped.
	refusals = []string{
		"<tool_use_error>", "The user doesn't want", "The user rejected", "[Request interrupted", "Permission to ",
		"Permission for ", "Claude requested permissions", "PreToolUse:", "Validation failed for tool",
		"The arguments provided to the tool are invalid", "Tool execution ", "Command aborted", "Operation aborted",
	}
	badCall = regexp.MustCompile(`^(?:Tool \S+ not found|The \S+ tool was called with invalid arguments|\S+ hook error)`)
	// fileErrors open a file tool's failure where there is no flag for it.
	fileErrors = []string{"ENOENT:", "File not found", "Could not find", "Path not found", "Error:"}
	noMatches  = []string{"No matches found", "No files found"}
)

// New starts a Call from a tool's name and its arguments, a JSON object.
func New(name string, arguments wire.Value) Call {
	const maxInput = 2000
	var command, path, pattern, mode string
	s := wire.NewScanner(arguments.Raw)
	s.Members(func(key []byte) {
		switch value := s.Value(); string(key) {
		case "command":
			command = value.Head(maxInput)
		case "file_path", "filePath", "path", "absolute_path", "dir_path":
			path = cmp.Or(path, value.Head(maxInput))
		case "pattern":
			pattern = value.Head(maxInput)
		case "output_mode":
			mode = value.Text()
		}
	})
	c := Call{Name: name, Input: command}
	if pattern == "" {
		c.Input = cmp.Or(command, path)
	}
	if c.Input == "" {
		c.Input = strings.ToValidUTF8(string(arguments.Raw[:min(len(arguments.Raw), maxInput)]), "")
	}
	// Unlike grep, Grep lists only the names of files unless it is asked for their lines.
	if c.isOneOf(sources) && (name != "Grep" || mode == "content") {
		c.Source = cmp.Or(path, ".")
	}
	return c
}

// IsShell reports whether the tool runs a command line.
func (c Call) IsShell() bool { return c.isOneOf(shells) }

func (c Call) onlyReads() bool { return c.isOneOf(sources) || c.isOneOf(listers) }

func (c Call) isOneOf(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, c.Name) })
}

// Tool describes the call for a step.
func (c Call) Tool() step.Tool {
	tool := step.Tool{Name: c.Name, Input: c.Input, Output: c.Output, Result: c.Result(), ReadOnly: c.onlyReads()}
	if tool.Result == step.OK && !wire.HasPrefix(c.Output, noMatches...) {
		tool.Source = c.Source
	}
	return tool
}

// HasPassed reports whether the call is a success whatever its output, which then need not be decoded.
func (c Call) HasPassed() bool { return c.Status == Passed || c.Status == Unflagged && c.FlagsAll }

// Result says how the call ended. A failure that says nothing about the task is excused.
func (c Call) Result() step.Result {
	if c.HasPassed() {
		return step.OK
	}
	flagged, onFiles := c.Status == Flagged, c.onlyReads() || c.isOneOf(editors)
	switch code := cmp.Or(c.ExitCode, exitCodeIn(c.Output)); {
	case c.Status == Refused || wire.HasPrefix(c.Output, refusals...) || badCall.MatchString(c.Output):
		return step.Excused
	case onFiles && (flagged || c.Status == Unmarked && wire.HasPrefix(c.Output, fileErrors...)):
		return step.Excused
	case onFiles, code == "0" && !flagged:
		return step.OK
	case code != "" && code != "0" && isLoneReader(c.Input):
		return step.Excused
	case code != "":
		return step.Failed
	case flagged && c.FlagsAll && c.IsShell() && !killed.MatchString(c.Output):
		// A command that ran has an exit code, so this one was refused.
		return step.Excused
	case flagged:
		return step.Failed
	case c.Status == Unflagged:
		return step.OK
	default:
		return step.Unclear
	}
}

// exitCodeIn reads the first and the last line of an output.
func exitCodeIn(output string) string {
	const lastBytes = 400
	match := exitFirstLine.FindStringSubmatch(output)
	if last := output[max(0, len(output)-lastBytes):]; match == nil && strings.Contains(last, "ode") {
		match = exitLastLine.FindStringSubmatch(last)
	}
	if match == nil {
		return ""
	}
	return match[1]
}

// Settle works out a tool's Result where its sender left that unknown and gave facts.
func Settle(tool step.Tool, flagsAll bool) step.Tool {
	c := Call{Name: tool.Name, Input: tool.Input, Output: tool.Output, FlagsAll: flagsAll}
	if tool.IsError != nil {
		c.Status = Flag(*tool.IsError)
	}
	if tool.ExitCode != nil {
		c.ExitCode = strconv.Itoa(*tool.ExitCode)
	}
	if tool.Denied {
		c.Status = Refused
	}
	if tool.Result == step.Unclear && (c.Status != Unmarked || c.ExitCode != "") {
		tool.Result, tool.ReadOnly = c.Result(), tool.ReadOnly || c.onlyReads()
	}
	return tool
}
