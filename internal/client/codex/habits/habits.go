// Package habits is how Codex shows itself in its model requests.
package habits

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"

	"effort/internal/client/habit"
	"effort/internal/router/step"
	"effort/internal/wire"
)

const (
	turnMetadata   = "x-codex-turn-metadata"
	environmentTag = "<environment_context>"
)

// Habits are Codex's.
var Habits = &habit.Habits{
	Name:     "codex",
	Sent:     sent,
	Identify: identify,
	Form:     habit.Items,
	Openings: []habit.Opening{
		{Kind: habit.Injected, Texts: []string{
			"# AGENTS.md instructions", environmentTag, "<user_instructions>", "<user_shell_command>", "<user_action>", "<skill>",
			"<hook_prompt", "<codex_internal_context", "<system-reminder>", "<image", "</image>", "<external_codex_apps_open_page>",
		}},
		{Kind: habit.Notice, Texts: []string{"<subagent_notification>"}},
		{Kind: habit.Interruption, Texts: []string{"<turn_aborted>"}},
		{Kind: habit.Summary, Texts: []string{"Another language model started to solve this problem"}},
	},
	Envelopes: append(
		habit.Tags(
			"environment_context", "user_instructions", "user_shell_command", "user_action", "skill", "recommended_plugins",
			"subagent_notification", "turn_aborted", "external_codex_apps_open_page",
		),
		habit.Envelope{Open: "# AGENTS.md instructions", Close: "</INSTRUCTIONS>"},
		habit.Envelope{Open: "<hook_prompt", Close: "</hook_prompt>"},
		habit.Envelope{Open: "<codex_internal_context", Close: "</codex_internal_context>"},
	),
	Words:        func(_ habit.Kind, text string) string { return OwnWords(text) },
	Directory:    directory,
	PlanMode:     planMode,
	SpawnTool:    "spawn_agent",
	ReadSpawn:    readSpawn,
	ReadTask:     readTask,
	LevelIfKnown: true,
	Title:        "Codex",
	LevelFix:     `set model_reasoning_effort, such as "medium", in Codex's config.toml`,
}

func sent(r habit.Request) bool {
	return r.Form == habit.Items && (strings.HasPrefix(strings.ToLower(r.Header.Get("Originator")), "codex") ||
		r.Header.Get(turnMetadata) != "" || r.Metadata.Get(turnMetadata).Present())
}

// sideRoles are the threads and subagents that Codex starts for its own housekeeping.
var sideRoles = []string{"thread_title", "compact", "memory_consolidation", "guardian"}

func identify(r habit.Request, st *step.Step) {
	if r.Form != habit.Items {
		return
	}
	header := r.Header.Get
	// The body comes first: a WebSocket's headers describe only its first request.
	metadata := wire.Parse([]byte(cmp.Or(r.Metadata.Get(turnMetadata).Text(), header(turnMetadata))))
	told := func(key string) string { return metadata.Get(key).Text() }

	session := cmp.Or(header("Session-Id"), header("Session_id"), told("session_id"), header("X-Session-Id"))
	thread := cmp.Or(header("Thread-Id"), told("thread_id"), session)
	role, source, kind := header("X-Openai-Subagent"), told("thread_source"), told("request_kind")
	st.Conversation = cmp.Or(session, thread)
	st.Wire.Window = cmp.Or(r.Metadata.Get("x-codex-window-id").Text(), told("window_id"), header("X-Codex-Window-Id"))
	// Ultra is a mode that the user chose, which Codex sends as xhigh.
	st.SetByHand = told("reasoning_effort") == "ultra"

	switch {
	case r.Side || kind != "" && kind != "turn" || slices.Contains(sideRoles, source) || slices.Contains(sideRoles, role):
		if st.Loop = step.Side; thread != st.Conversation {
			st.Agent = thread
		}
	case role != "" || source == "subagent":
		st.Loop, st.Agent, st.AgentType = step.Subagent, cmp.Or(thread, role), cmp.Or(told("agent_role"), role)
	default:
		st.Conversation, st.Parent = thread, told("forked_from_thread_id")
	}
}

// readTask falls back on the task's name, since OpenAI encrypts the task itself.
func readTask(message string) (text string, titleOnly bool) {
	header, payload, _ := strings.Cut(message, "Payload:")
	if !strings.HasPrefix(header, "Message Type: NEW_TASK") {
		return "", false
	}
	if payload = strings.TrimSpace(payload); payload != "" {
		return payload, false
	}
	return title(habit.Between(header, "Task name:", "\n")), true
}

// title turns a name such as "/root/list_files" into words.
func title(name string) string {
	return strings.ReplaceAll(name[strings.LastIndex(name, "/")+1:], "_", " ")
}

func readSpawn(call wire.Value) ([]string, step.Task) {
	return []string{title(call.Get("task_name").Text()), strings.TrimSpace(call.Get("message").Text())}, step.Task{
		Type:       cmp.Or(call.Get("agent_type").Text(), "default"),
		NamesLevel: call.Get("reasoning_effort").Text() != "", NamesModel: call.Get("model").Text() != "",
	}
}

func directory(latest habit.Latest) string {
	return html.UnescapeString(habit.Between(latest(true, environmentTag, "cwd"), "<cwd>", "</cwd>"))
}

func planMode(latest habit.Latest) (on, stated bool) {
	const tag = "<collaboration_mode>"
	mode := latest(false, tag, "")
	heading, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(mode, tag)), "\n")
	return strings.Contains(heading, "Plan"), mode != ""
}

// Codex's app and extension put context in front of a prompt. It opens with a tag or with a heading that ends
// in a colon, such as "# Files mentioned by the user:", and the user's own words follow a heading of their own.
var (
	contextOpening = regexp.MustCompile(`^\s*(?:# [^\n]*:[ \t\r]*\n|# Context from my IDE setup:|<[a-z]|## My request)`)
	requestHeading = regexp.MustCompile(`(?m)^## My request(?: for Codex)?:`)
)

// OwnWords returns a prompt without the context that Codex's app or extension put in front of it.
func OwnWords(prompt string) string {
	if !contextOpening.MatchString(prompt) {
		return prompt
	}
	// An open file can hold the heading too.
	headings := requestHeading.FindAllStringIndex(prompt, -1)
	if len(headings) == 0 {
		return prompt
	}
	return strings.TrimSpace(prompt[headings[len(headings)-1][1]:])
}
