package dialog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"effort/internal/router/step"
	"effort/internal/wire"
)

const (
	maxInput = 2000
	// statusBytes is how much of each end of an output is searched for its status.
	statusBytes = 400
	maxPlan     = 100_000
)

// Tool names, in lower case.
var (
	shells = []string{"bash", "powershell", "shell"}
	// sources return a file's content or matching lines, and listers only names.
	sources = []string{"read", "grep"}
	listers = []string{"glob", "find", "ls", "list"}
	editors = []string{"edit", "multiedit", "write", "notebookedit", "apply_patch", "patch"}
)

var (
	exitFirstLine = regexp.MustCompile(`^(?:Exit code:?|Process exited with code) (-?\d+)`)
	exitLastLine  = regexp.MustCompile(`(?:^|\n)(?:Command exited with code|Exited with code|Exit [Cc]ode:) (-?\d+)\s*$`)
	// refusals open the output of a call that was denied or mistyped.
	refusals = []string{
		"<tool_use_error>", "The user doesn't want", "The user rejected permission", "[Request interrupted", "Permission to ",
		"Permission for ", "Claude requested permissions", "PreToolUse:", "Validation failed for tool",
		"The arguments provided to the tool are invalid",
	}
	badCall = regexp.MustCompile(`^(?:Tool \S+ not found|The \S+ tool was called with invalid arguments)`)
	// fileErrors open a file tool's failure where the API has no flag for it.
	fileErrors = []string{"ENOENT:", "File not found", "Could not find", "Path not found", "Error:"}
	noMatches  = []string{"No matches found", "No files found"}
)

func describeTool(c, r part, client string, flags bool) step.Tool {
	arguments := c.body
	if arguments.IsString() {
		arguments = wire.Parse(arguments.Bytes())
	}
	field := func(key string) string { return arguments.Get(key).Head(maxInput) }
	path := cmp.Or(field("file_path"), field("filePath"), field("path"))
	name := strings.ToLower(c.name)

	tool := step.Tool{Name: c.name, Output: textOf(r.body, step.MaxOutput/2)}
	if tool.Input = field("command"); tool.Input == "" && field("pattern") == "" {
		tool.Input = path
	}
	tool.Input = cmp.Or(tool.Input, strings.ToValidUTF8(string(arguments.Raw[:min(len(arguments.Raw), maxInput)]), ""))
	tool.ReadOnly = slices.Contains(sources, name) || slices.Contains(listers, name)
	tool.Result = resultOf(tool, r.isError, client, flags)

	// Claude Code's search lists only the names of files unless it is asked for their lines.
	listing := name == "grep" && client == ClaudeCode && field("output_mode") != "content"
	if slices.Contains(sources, name) && tool.Result == step.OK && !listing && !hasPrefix(tool.Output, noMatches...) {
		tool.Source = cmp.Or(path, ".")
	}
	return tool
}

// resultOf goes by the error flag where the client sets one, and otherwise by the output's first and last line.
func resultOf(tool step.Tool, isError wire.Value, client string, flags bool) step.Result {
	name, flagged := strings.ToLower(tool.Name), string(isError.Raw) == "true"
	isShell, onFiles := slices.Contains(shells, name), tool.ReadOnly || slices.Contains(editors, name)
	code := exitCode(tool.Output)
	switch {
	case !flagged && flags && (client == ClaudeCode || client == Pi):
		return step.OK
	case hasPrefix(tool.Output, refusals...) || badCall.MatchString(tool.Output):
		return step.Excused
	case onFiles && (flagged || !flags && hasPrefix(tool.Output, fileErrors...)):
		return step.Excused
	case onFiles:
		return step.OK
	case code != "" && (code != "0" || !flagged):
		return wire.ExitResult(tool.Input, code)
	case flagged && isShell && client == ClaudeCode && !hasPrefix(tool.Output, "Command timed out"):
		// A command that ran has an exit code, so this one was refused.
		return step.Excused
	case flagged:
		return step.Failed
	case name == "shell" && client == Opencode:
		// This is opencode 2, which ends the output of a failed command with the cause.
		if strings.HasSuffix(strings.TrimSpace(tool.Output), "Timed out before completion") {
			return step.Failed
		}
		return step.OK
	case isShell && client == Opencode:
		// opencode 1 shows no sign of a failed command.
		return step.Unclear
	case isShell && client == Pi && strings.Contains(lastBytes(tool.Output), "Command timed out"):
		return step.Failed
	case flags || isShell && client == Pi:
		return step.OK
	default:
		return step.Unclear
	}
}

func lastBytes(output string) string { return output[max(0, len(output)-statusBytes):] }

func exitCode(output string) string {
	if match := exitFirstLine.FindStringSubmatch(output); match != nil {
		return match[1]
	}
	if last := lastBytes(output); strings.Contains(last, "ode") {
		if match := exitLastLine.FindStringSubmatch(last); match != nil {
			return match[1]
		}
	}
	return ""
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
