package gemini

import (
	"cmp"
	"slices"
	"strings"

	"effort/internal/router/step"
	"effort/internal/wire"
	"effort/internal/wire/dialog"
)

// Step implements wire.Request.
func (r *request) Step() step.Step {
	st := dialog.Identify(r.header)
	st.Conversation = cmp.Or(st.Conversation, r.session.Text())
	st.Model, st.ClientLevel, st.Dir = r.model, r.clientLevel(), r.directory()
	st.ID = r.whole.Then(wire.Sum([]byte(r.model + "/" + st.ClientLevel.String()))).String()
	st.Wire = step.Wire{Fresh: len(r.history.Replies) == 0, Window: r.window()}
	if r.fromCLI() {
		st.Client, st.PlanMode = CLI, mentions(r.system, planHeading)
	}
	typed := typedIn(r.parts[r.tail():])

	switch {
	// The rest of a reply keeps the level of its start, so nothing is decided for it either.
	case r.counts() || r.continuation.Present() || r.isHousekeeping() || slices.ContainsFunc(typed, dialog.IsSidePrompt):
		st.Loop, st.Kind = step.Side, step.Unknown
		return st
	case r.fromCLI() && mentions(r.tools, subagentTool):
		st.Loop, st.Agent = step.Subagent, r.task().String()
	}
	r.readTail(&st, typed)
	return st
}

// task tells one subagent from another, by its system prompt and all that precedes its first reply.
func (r *request) task() wire.Hash {
	hash := wire.Sum(r.system.Raw)
	for _, p := range r.parts {
		if p.fromModel {
			break
		}
		hash = hash.Then(wire.Sum(p.value.Raw))
	}
	return hash
}

// readTail says what the request answers.
func (r *request) readTail(st *step.Step, typed []string) {
	var reply []part
	if len(r.replies) > 0 {
		reply = r.parts[r.replies[len(r.replies)-1].first:r.tail()]
	}
	tools := describeTools(reply, r.parts[r.tail():], st.Client)
	switch {
	case len(tools) > 0:
		st.Kind, st.Tools, st.Messages, st.Reply = step.Continuation, tools, typed, answerOf(reply)
	case len(typed) > 0:
		st.Kind, st.Text = step.Prompt, strings.Join(typed, "\n\n")
		st.Interrupted = strings.HasPrefix(answerOf(reply), interruptedReply)
		if len(typed) > 1 {
			st.Queued = typed
		}
	default:
		st.Kind = step.Unknown
	}
	if st.HasNewInput() {
		st.PreviousPrompt, st.PreviousAnswer = r.lastExchange()
	}
}

// answerOf returns a reply's public text. The SDKs keep each streamed piece as a part.
func answerOf(reply []part) string {
	var answer strings.Builder
	for _, p := range reply {
		if p.kind == text {
			answer.WriteString(p.value.Ends(step.MaxOutput))
		}
	}
	return answer.String()
}

// lastExchange returns the last prompt that has a reply, and the last answer to it.
func (r *request) lastExchange() (prompt, answer string) {
	for i, reply := range slices.Backward(r.replies) {
		if answer == "" {
			answer = answerOf(r.parts[reply.first:reply.end])
		}
		from := 0
		if i > 0 {
			from = r.replies[i-1].end
		}
		if typed := typedIn(r.parts[from:reply.first]); len(typed) > 0 {
			return strings.Join(typed, "\n\n"), answer
		}
	}
	return "", answer
}
