// Package habits is how Gemini CLI shows itself in its model requests.
package habits

import (
	"slices"
	"strings"

	"effort/internal/client/habit"
	"effort/internal/router/step"
	"effort/internal/wire"
)

const (
	sessionContext = "<session_context>"
	summaryTag     = "<state_snapshot>"
	filesStart     = "--- Content from referenced files ---"
	filesEnd       = "--- End of content ---"
)

// Habits are Gemini CLI's.
var Habits = &habit.Habits{
	Name:           "gemini",
	Sent:           sent,
	Identify:       identify,
	IsHousekeeping: isHousekeeping,
	Form:           habit.Contents,
	// Stored edits are placed by a hash that leaves out what is Injected or a Receipt.
	Openings: []habit.Opening{
		{Kind: habit.Injected, Texts: []string{
			sessionContext, "<loaded_context>", "<hook_context>", summaryTag, "<scratchpad>", "<system-reminder>", "[System",
			"System: ", "### [System Note", "Here is the user's editor context", "Here is a summary of changes in the user's editor context",
			"You have stopped calling tools", "I ran the following shell command:",
		}},
		{Kind: habit.Injected, Texts: []string{"Please continue."}, Whole: true},
		{Kind: habit.MidTurn, Texts: []string{"User steering update:"}},
		{Kind: habit.Interruption, Texts: []string{"[The previous response was interrupted"}},
		{Kind: habit.Receipt, Texts: []string{"Got it. Thanks for the additional context!"}},
		{Kind: habit.FilesStart, Texts: []string{filesStart}, Whole: true},
		{Kind: habit.FilesEnd, Texts: []string{filesEnd}, Whole: true},
	},
	Envelopes:  append(habit.Tags("session_context", "loaded_context", "hook_context"), habit.Envelope{Open: filesStart, Close: filesEnd, Attached: true}),
	Words:      words,
	ReadResult: ReadResult,
}

func sent(r habit.Request) bool {
	agent := r.Header.Get("User-Agent")
	return r.Form == habit.Contents && (strings.HasPrefix(agent, "GeminiCLI") || strings.Contains(agent, "proxy_client=geminicli"))
}

// isHousekeeping recognises the calls that choose a model, check for loops, summarise or search. The CLI's agents
// always stream, and always declare functions.
func isHousekeeping(r habit.Request) bool {
	return !r.Streams || !r.Tools.Mentions("functionDeclarations")
}

func identify(r habit.Request, st *step.Step) {
	if len(r.Lead) > 0 && strings.HasPrefix(r.Lead[0].Opening(), sessionContext) {
		const enough = 4096
		st.Dir = strings.TrimPrefix(habit.Between(r.Lead[0].Head(enough), "**Workspace Directories:**\n", "\n"), "- ")
	}
	if !sent(r) {
		return
	}
	st.PlanMode = r.System.Mentions("# Active Approval Mode: Plan")
	// Each compaction puts a new summary before the first reply.
	if i := slices.IndexFunc(r.Lead, func(v wire.Value) bool { return v.IsString() && v.Mentions(summaryTag) }); i >= 0 {
		st.Wire.Window = wire.Sum(r.Lead[i].Raw).String()
	}
	switch {
	case r.Side || isHousekeeping(r):
		st.Loop = step.Side
	case r.Tools.Mentions(`"complete_task"`):
		// Only subagents are offered that tool.
		st.Loop, st.Agent = step.Subagent, r.Task()
	}
}

func words(kind habit.Kind, text string) string {
	if kind == habit.MidTurn {
		return habit.Between(text, "<user_input>", "</user_input>")
	}
	return text
}
