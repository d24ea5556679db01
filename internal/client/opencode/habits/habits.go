// Package habits is how opencode shows itself in its model requests.
package habits

import (
	"cmp"
	"strings"

	"effort/internal/client/habit"
	"effort/internal/client/toolcall"
	"effort/internal/router/step"
	"effort/internal/wire"
)

const readCall = "Called the Read tool with the following input: "

// Habits are opencode's.
var Habits = &habit.Habits{
	Name:     "opencode",
	Sent:     sent,
	Identify: identify,
	SideOpenings: []string{
		"Generate a title for this conversation:", "Here is the conversation so far:", "Here is the first message of the conversation:",
		"You MUST summarize the conversation above", "Update the existing checkpoint in the conversation above",
	},
	AnyForm: true,
	Openings: []habit.Opening{
		{Kind: habit.Summary, Texts: []string{"What did we do so far?", "Continue if you have next steps"}},
		{Kind: habit.FileName, Texts: []string{readCall, "Reading MCP resource: "}},
	},
	Envelopes: []habit.Envelope{
		{Open: readCall, Close: "</content>", Attached: true},
		{Open: readCall, Close: "</entries>", Attached: true},
		{Open: " Use the above message and context to generate a prompt and call the task tool", Attached: true},
		// These are opencode 2's.
		{Open: "\n\nAttached file: ", Attached: true},
		{Open: "\n\nAttached directory: ", Attached: true},
		{Open: `<skill_content name="`, Close: "</skill_content>", Attached: true},
		{Open: "<conversation-checkpoint>", Close: "</conversation-checkpoint>"},
		{Open: "You are a subagent spawned by another session", Close: "."},
		{Open: "The following shell command was executed by the user:"},
	},
	PlanOn:     []string{"# Plan Mode - System Reminder", "You are in Plan mode."},
	PlanOff:    []string{"operational mode has changed from plan to build", "You are NO LONGER in Plan mode."},
	ReadResult: readResult,
}

func sent(r habit.Request) bool {
	return strings.HasPrefix(strings.ToLower(r.Header.Get("User-Agent")), "opencode") || strings.HasPrefix(r.Header.Get("X-Session-Id"), "ses_")
}

// identify knows that opencode 2 gives a fork or a subagent the X-Session-Id of the session whose cache it shares.
func identify(r habit.Request, st *step.Step) {
	if r.Form == habit.Items {
		if !sent(r) {
			return
		}
		st.Conversation = cmp.Or(r.Session(), st.Conversation)
	}
	own := cmp.Or(r.Header.Get("X-Opencode-Session-Id"), st.Conversation)
	if parent := r.Header.Get("X-Parent-Session-Id"); parent != "" {
		st.Conversation, st.Agent = parent, own
		if st.Loop == step.Main && own != "" {
			st.Loop = step.Subagent
		}
	} else if own != st.Conversation {
		st.Conversation, st.Parent = own, st.Conversation
	}
}

func readResult(c *toolcall.Call, _ wire.Value) {
	switch {
	case c.Status == toolcall.Flagged || !c.IsShell():
	case c.Name == "shell":
		// This is opencode 2, which ends the output of a failed command with the cause.
		c.Status = toolcall.Flag(strings.HasSuffix(strings.TrimSpace(c.Output), "Timed out before completion"))
	default:
		// opencode 1 shows no sign of a failed command.
		c.Status = toolcall.Unmarked
	}
}
