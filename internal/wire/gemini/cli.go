package gemini

import (
	"slices"
	"strings"

	"effort/internal/wire"
)

// CLI is Gemini CLI's name in Step.Client.
const CLI = "gemini"

// What Gemini CLI writes into a history.
const (
	sessionContext   = "<session_context>"
	summaryTag       = "<state_snapshot>"
	summaryReceipt   = "Got it. Thanks for the additional context!"
	interruptedReply = "[The previous response was interrupted"
	steeringOpening  = "User steering update:"
	// attachedStart and attachedEnd stand around the files that a prompt names with @.
	attachedStart = "--- Content from referenced files ---"
	attachedEnd   = "--- End of content ---"
	planHeading   = "# Active Approval Mode: Plan"
	// subagentTool is offered to subagents alone.
	subagentTool = `"complete_task"`
)

var injectedOpenings = []string{
	sessionContext, "<loaded_context>", "<hook_context>", summaryTag, "<scratchpad>", "<system-reminder>", "[System",
	"System: ", "### [System Note", "Here is the user's editor context", "Here is a summary of changes in the user's editor context",
	"You have stopped calling tools", "I ran the following shell command:",
}

func opening(text wire.Value) string {
	const openingBytes = 80
	return strings.TrimSpace(text.Head(openingBytes))
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func isInjected(text wire.Value) bool {
	start := opening(text)
	return start == "" || start == "Please continue." || hasPrefix(start, injectedOpenings...)
}

func (r *request) fromCLI() bool {
	agent := r.header.Get("User-Agent")
	return strings.HasPrefix(agent, "GeminiCLI") || strings.Contains(agent, "proxy_client=geminicli")
}

// isHousekeeping recognises the CLI's own calls: choosing a model, loop checks, summaries, web searches.
// Its agents always stream, and always declare functions.
func (r *request) isHousekeeping() bool {
	return r.fromCLI() && (r.method == generateMethod || r.method == streamMethod && !mentions(r.tools, "functionDeclarations"))
}

// directory returns the first of the workspace's folders.
func (r *request) directory() string {
	const heading, enough = "**Workspace Directories:**\n", 4096
	first := r.parts[0].value
	if !strings.HasPrefix(opening(first), sessionContext) {
		return ""
	}
	_, list, _ := strings.Cut(first.Head(enough), heading)
	line, _, _ := strings.Cut(list, "\n")
	return strings.TrimPrefix(strings.TrimSpace(line), "- ")
}

// window changes with each compaction, which puts a new summary before the first reply.
func (r *request) window() string {
	for _, p := range r.parts {
		if p.fromModel {
			break
		}
		if p.kind == text && r.fromCLI() && mentions(p.value, summaryTag) {
			return wire.Sum(p.value.Raw).String()
		}
	}
	return ""
}

// typedIn returns what the user wrote in some parts, one entry for each content. An image alone gives "".
func typedIn(parts []part) (typed []string) {
	var words []string
	endContent := func() {
		if len(words) > 0 {
			typed, words = append(typed, strings.TrimSpace(strings.Join(words, "\n"))), nil
		}
	}
	attached := false
	for _, p := range parts {
		if p.first {
			endContent()
			attached = false
		}
		switch start := opening(p.value); {
		case p.fromModel:
		case p.kind == result || start == attachedStart || start == attachedEnd:
			// What follows in this content is the tool's or the file's.
			attached = start != attachedEnd
		case strings.HasPrefix(start, steeringOpening):
			_, hint, _ := strings.Cut(p.value.Text(), "<user_input>")
			hint, _, _ = strings.Cut(hint, "</user_input>")
			words = append(words, hint)
		case !attached && (p.kind == media || p.kind == text && !isInjected(p.value)):
			words = append(words, p.value.Text())
		}
	}
	endContent()
	return typed
}
