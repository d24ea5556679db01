package dialog

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strings"

	"effort/internal/router/step"
	"effort/internal/wire"
)

// The clients whose habits are known, as Step.Client names them.
const (
	ClaudeCode = "claude"
	Opencode   = "opencode"
	Pi         = "pi"
)

// Client names the client that sent a request, or returns nothing for any other.
func Client(header http.Header) string {
	agent := strings.ToLower(header.Get("User-Agent"))
	switch {
	case header.Get("X-Claude-Code-Session-Id") != "":
		return ClaudeCode
	case strings.HasPrefix(agent, "opencode") || strings.HasPrefix(header.Get("X-Session-Id"), "ses_"):
		return Opencode
	case agent == "pi" || strings.HasPrefix(agent, "pi/"):
		return Pi
	default:
		return ""
	}
}

// identify says whose request this is, as far as its headers tell.
func identify(header http.Header) step.Step {
	get := header.Get
	st := step.Step{
		Client: Client(header), Loop: step.Main,
		Conversation: cmp.Or(get("X-Claude-Code-Session-Id"), get("X-Session-Id"), get("Session-Id"), get("X-Session-Affinity")),
		Agent:        get("X-Claude-Code-Agent-Id"), AgentType: get("X-Claude-Code-Agent-Type"),
	}
	// opencode 2 gives a fork or a subagent the X-Session-Id of the session whose cache it shares.
	own := cmp.Or(get("X-Opencode-Session-Id"), st.Conversation)
	if parent := get("X-Parent-Session-Id"); parent != "" {
		st.Conversation, st.Agent = parent, own
	} else if own != st.Conversation {
		st.Conversation, st.Parent = own, st.Conversation
	}
	switch class := get("X-Claude-Code-Request-Class"); {
	case class == "compaction" || class == "auxiliary":
		st.Loop = step.Side
	case st.Agent != "" || class == "subagent" || class == "workflow":
		st.Loop, st.Agent = step.Subagent, cmp.Or(st.Agent, class)
	}
	return st
}

// sideOpenings start the prompts that Claude Code, opencode and pi write for their own housekeeping.
var sideOpenings = []string{
	"CRITICAL: Respond with TEXT ONLY", "[SUGGESTION MODE:", "<system-reminder>This is a side question", "<tools-used-before-summary>",
	"Generate a title for this conversation:", "Here is the conversation so far:", "<conversation>\n",
	"Here is the first message of the conversation:", "You MUST summarize the conversation above",
	"Update the existing checkpoint in the conversation above",
}

// asksForItself reports whether the messages after the last reply hold a prompt of the client's own.
func (d *Dialog) asksForItself() bool {
	return slices.ContainsFunc(d.Messages[d.tail():], func(m Message) bool {
		return m.Role == User && m.Input && slices.ContainsFunc(m.parts(), func(p part) bool {
			return p.kind == text && hasPrefix(opening(p.body), sideOpenings...)
		})
	})
}

// directory returns the working directory that the client announces in its system prompt or first messages.
func (d *Dialog) directory(system wire.Value) string {
	// The label is "working directory: " from its rarest letter on, which makes the search quick.
	const label, openingMessages, longestPath = "king directory: ", 3, 4096
	places := []wire.Value{system}
	for _, m := range d.Messages[:min(openingMessages, len(d.Messages))] {
		if m.Role == System || m.Role == User && m.Input {
			places = append(places, m.Content)
		}
	}
	for _, place := range places {
		if !bytes.Contains(place.Raw, []byte(label)) {
			continue
		}
		for _, p := range partsOf(place) {
			if _, rest, found := bytes.Cut(p.body.Raw, []byte(label)); found && p.body.IsString() {
				line, _, _ := strings.Cut(wire.Value{Raw: append([]byte(`"`), rest...)}.Head(longestPath), "\n")
				return strings.TrimSpace(line)
			}
		}
	}
	return ""
}

// The reminders with which Claude Code and opencode enter and leave plan mode.
var (
	planOn  = []string{"Plan mode is active", "Plan mode still active", "# Plan Mode - System Reminder", "You are in Plan mode."}
	planOff = []string{"Exited Plan Mode", "operational mode has changed from plan to build", "You are NO LONGER in Plan mode."}
)

func (d *Dialog) inPlanMode() bool {
	for _, m := range slices.Backward(d.Messages) {
		if m.Role == Assistant || !m.Input || !mentions(m.Content, "Plan", "from plan") {
			continue
		}
		for _, p := range slices.Backward(m.parts()) {
			if p.kind != text || m.Role != System && !hasPrefix(opening(p.body), reminderTag) {
				continue
			}
			if on := mentions(p.body, planOn...); on || mentions(p.body, planOff...) {
				return on
			}
		}
	}
	return false
}

func mentions(v wire.Value, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return bytes.Contains(v.Raw, []byte(phrase)) })
}

func opening(v wire.Value) string {
	const openingBytes = 120
	return strings.TrimSpace(v.Head(openingBytes))
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
