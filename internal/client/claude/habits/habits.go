// Package habits is how Claude Code shows itself in its model requests.
package habits

import (
	"cmp"
	"strings"

	"effort/internal/client/habit"
	"effort/internal/router/step"
	"effort/internal/wire"
)

const midTurnOpening = "The user sent a new message while you were working:"

// Habits are Claude Code's.
var Habits = &habit.Habits{
	Name:     "claude",
	Sent:     sent,
	Identify: identify,
	SideOpenings: []string{
		"CRITICAL: Respond with TEXT ONLY", "[SUGGESTION MODE:", "<system-reminder>This is a side question", "<tools-used-before-summary>",
	},
	Openings: []habit.Opening{
		{Kind: habit.Injected, Texts: []string{
			"<local-command-", "<command-name>", "<bash-stdout>", "<bash-stderr>", "<ide_", "<total_tokens>",
			"Base directory for this skill:", "Stop hook feedback:",
		}},
		{Kind: habit.MidTurn, Texts: []string{midTurnOpening}},
		{Kind: habit.Skill, Texts: []string{"<command-message>"}},
		{Kind: habit.Notice, Texts: []string{"[SYSTEM NOTIFICATION", "<task-notification>"}},
		{Kind: habit.UserShell, Texts: []string{"<bash-input>"}},
		{Kind: habit.Interruption, Texts: []string{"[Request interrupted by user"}},
		{Kind: habit.Summary, Texts: []string{"This session is being continued from a previous conversation"}},
	},
	Envelopes: append(habit.Tags(
		"ide_opened_file", "ide_selection", "ide_diagnostics", "local-command-caveat", "local-command-stdout", "local-command-stderr",
		"bash-stdout", "bash-stderr", "user-prompt-submit-hook", "total_tokens",
	), habit.Envelope{Open: "\n<task-notification>", Close: "</task-notification>"}),
	Words:   words,
	PlanOn:  []string{"Plan mode is active", "Plan mode still active"},
	PlanOff: []string{"Exited Plan Mode"},

	SpawnTool: "Agent",
	ReadSpawn: readSpawn,

	FlagsAll:         true,
	ApprovedPlan:     approvedPlan,
	LabelsMidTurn:    true,
	SurvivesMismatch: true,
	InBandIfKnown:    true,
}

const sessionHeader = "X-Claude-Code-Session-Id"

func sent(r habit.Request) bool { return r.Header.Get(sessionHeader) != "" }

func identify(r habit.Request, st *step.Step) {
	if r.Form != habit.Messages {
		return
	}
	get := r.Header.Get
	st.Conversation = cmp.Or(get(sessionHeader), st.Conversation, wire.Parse(r.Metadata.Get("user_id").Bytes()).Get("session_id").Text())
	st.Agent, st.AgentType = get("X-Claude-Code-Agent-Id"), get("X-Claude-Code-Agent-Type")
	// It asks for a title with a schema and no tools. A stated class overrules any such guess.
	guessedSide := r.Side || sent(r) && r.Structured && !r.Tools.Mentions("{")
	switch class := get("X-Claude-Code-Request-Class"); {
	case class == "compaction" || class == "auxiliary" || class == "" && guessedSide:
		st.Loop = step.Side
	case st.Agent != "" || class == "subagent" || class == "workflow":
		st.Loop, st.Agent = step.Subagent, cmp.Or(st.Agent, class)
	case billedAsSubagent(r.System):
		st.Loop, st.Agent = step.Subagent, r.Task()
	default:
		st.Loop = step.Main
	}
}

// billedAsSubagent reads the billing line that opens the system prompt.
func billedAsSubagent(system wire.Value) bool {
	const longest = 400
	start := wire.Value{Raw: system.Raw[:min(len(system.Raw), longest)]}
	return start.Mentions("x-anthropic-billing-header:") && start.Mentions("cc_is_subagent=true")
}

func words(kind habit.Kind, text string) string {
	switch kind {
	case habit.MidTurn:
		return habit.Between(text, midTurnOpening, "This is how Claude Code surfaces")
	case habit.Skill:
		name := habit.Between(text, "<command-name>", "</command-name>")
		return strings.TrimSpace(name + " " + habit.Between(text, "<command-args>", "</command-args>"))
	default:
		return quotePastes(text)
	}
}

func readSpawn(call wire.Value) ([]string, step.Task) {
	return []string{call.Get("prompt").Text()}, step.Task{
		Type:       cmp.Or(call.Get("subagent_type").Text(), "general-purpose"),
		NamesLevel: call.Get("effort").Text() != "", NamesModel: call.Get("model").Text() != "",
	}
}

func approvedPlan(tool step.Tool, whole func() string) (plan string, approved bool) {
	if tool.Name != "ExitPlanMode" || tool.Result != step.OK || !strings.HasPrefix(tool.Output, "User has approved") {
		return "", false
	}
	_, plan, _ = strings.Cut(whole(), "## Approved Plan")
	return habit.Between(plan, "\n", "<system-reminder>"), true
}
