package gemini

import (
	"cmp"
	"slices"
	"strings"

	"effort/internal/client/habit"
	"effort/internal/router/step"
	"effort/internal/wire"
)

// Step implements wire.Request.
func (r *request) Step() step.Step {
	typed := r.typedIn(r.parts[r.history.Tail():])
	var lead []wire.Value
	for _, p := range r.lead() {
		lead = append(lead, p.value)
	}
	st := r.clients.Identify(habit.Request{
		Form: habit.Contents, Header: r.header, System: r.system, Tools: r.tools, Streams: r.method == streamMethod, Lead: lead, Task: r.task,
		// The rest of a reply keeps the level of its start, so nothing is decided for it either.
		Side: r.counts() || r.continuation.Present() || slices.ContainsFunc(typed, r.clients.IsSidePrompt),
	})
	st.Conversation = cmp.Or(st.Conversation, r.session.Text())
	st.Model, st.ClientLevel, st.Wire.Fresh = r.model, r.TopLevel(), len(r.history.Replies) == 0
	st.ID = r.whole.Then(wire.Sum([]byte(r.model + "/" + st.ClientLevel.String()))).String()
	if st.Loop == step.Side {
		st.Kind = step.Unknown
		return st
	}
	r.readTail(&st, typed)
	return st
}

func (r *request) isHousekeeping() bool {
	request := habit.Request{Form: habit.Contents, Header: r.header, Tools: r.tools, Streams: r.method == streamMethod}
	client := r.clients.Sender(request)
	return !r.counts() && client.IsHousekeeping != nil && client.IsHousekeeping(request)
}

// lead returns the parts before the first that is in the model's name.
func (r *request) lead() []part {
	if i := slices.IndexFunc(r.parts, func(p part) bool { return p.fromModel }); i >= 0 {
		return r.parts[:i]
	}
	return r.parts
}

// task tells one subagent from another, by its system prompt and all that precedes its first reply.
func (r *request) task() string {
	hash := wire.Sum(r.system.Raw)
	for _, p := range r.lead() {
		hash = hash.Then(wire.Sum(p.value.Raw))
	}
	return hash.String()
}

// readTail says what the request answers.
func (r *request) readTail(st *step.Step, typed []string) {
	reply := r.parts[r.history.Last().First:r.history.Tail()]
	tools := describeTools(reply, r.parts[r.history.Tail():], r.clients.Named(st.Client))
	switch {
	case len(tools) > 0:
		st.Kind, st.Tools, st.Messages, st.Reply = step.Continuation, tools, typed, answerOf(reply)
	case len(typed) > 0:
		st.Kind, st.Text = step.Prompt, strings.Join(typed, "\n\n")
		st.Interrupted = r.clients.KindOf(habit.Contents, answerOf(reply)) == habit.Interruption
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
	for i, reply := range slices.Backward(r.history.Spans) {
		if answer == "" {
			answer = answerOf(r.parts[reply.First:reply.End])
		}
		from := 0
		if i > 0 {
			from = r.history.Spans[i-1].End
		}
		if typed := r.typedIn(r.parts[from:reply.First]); len(typed) > 0 {
			return strings.Join(typed, "\n\n"), answer
		}
	}
	return "", answer
}
