package transcript

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"effort/internal/router/step"
	"effort/internal/support/redact"
)

// These bound what a thread holds between two replies.
const (
	maxText    = 64_000
	maxPending = 256
	// A reply that seems to take longer spans a suspended machine or a resumed conversation.
	longestReply = time.Hour
)

// Thread turns one loop's events, in order, into requests. Every reader feeds one.
type Thread struct {
	Out Sink
	// Base holds what each of the thread's steps starts from.
	Base step.Step
	// Open is the latest request. It is yielded when the next begins, as its reply may span many rows.
	Open *Request
	// Replied says that some reply has begun.
	Replied   bool
	LastEvent time.Time

	pending
	// said is the open request's public text. prompt and answer are the turn's, so far.
	said, prompt, answer string
	compactions          int
	yielded              map[Key]bool
}

// pending is what has come in since the last reply began.
type pending struct {
	// Skill and Approved go to the step of the next prompt.
	Skill    string
	Approved bool
	// Retooled goes to the next request.
	Retooled       bool
	typed, notices []string
	tools          []step.Tool
	interrupted    bool
}

// NewThread starts a main loop, whose conversation is named for its file until the reader knows better.
func NewThread(out Sink) *Thread {
	base := step.Step{Client: out.Client, Conversation: out.Path, Loop: step.Main}
	return &Thread{Out: out, Base: base, yielded: map[Key]bool{}}
}

// Bounded appends an item, and drops the oldest from a full list.
func Bounded[T any](list []T, item T) []T {
	if len(list) == maxPending {
		list = list[1:]
	}
	return append(list, item)
}

// Touch notes the time of an event, if the log gives one.
func (t *Thread) Touch(at time.Time) {
	if !at.IsZero() {
		t.LastEvent = at
	}
}

// AddTyped notes the user's own words. Behind tool results they join the running turn.
func (t *Thread) AddTyped(text string, at time.Time) {
	t.typed = Bounded(t.typed, redact.Cut(text, maxText))
	t.Touch(at)
}

// AddNotice notes a message that the client wrote under the user's name.
func (t *Thread) AddNotice(text string, at time.Time) {
	t.notices = Bounded(t.notices, redact.Cut(text, maxText))
	t.Touch(at)
}

// AddTool notes a tool's result.
func (t *Thread) AddTool(tool step.Tool, at time.Time) {
	t.tools = Bounded(t.tools, tool)
	t.Touch(at)
}

// DropCommand forgets a slash command that the client answered by itself.
func (t *Thread) DropCommand() {
	if last := len(t.typed) - 1; last >= 0 && t.Skill != "" && strings.HasPrefix(t.typed[last], "/"+t.Skill) {
		t.typed, t.Skill = t.typed[:last], ""
	}
}

// EndTurn says that whatever comes next starts a turn.
func (t *Thread) EndTurn() { t.tools = nil }

// Interrupt notes that the user stopped the turn, which drops the pending input.
func (t *Thread) Interrupt() { t.pending = pending{interrupted: true, Retooled: t.Retooled} }

// Compact notes that the history was replaced by a summary.
func (t *Thread) Compact() { t.compactions++ }

// Say notes public text of the open request's reply.
func (t *Thread) Say(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if t.said != "" {
		text = t.said + "\n" + text
	}
	t.said = redact.Cut(text, maxText)
	t.answer = t.said
}

// Begin opens the request that the pending input led to. The reader fills in its key and its outcome.
func (t *Thread) Begin(replyAt time.Time) *Request {
	st := t.Base
	st.Interrupted, st.Wire.Fresh = t.interrupted, !t.Replied
	if t.compactions > 0 {
		st.Wire.Window = strconv.Itoa(t.compactions)
	}
	switch {
	case len(t.tools) > 0:
		st.Kind, st.Tools, st.Messages, st.Reply = step.Continuation, t.tools, t.typed, t.said
	case len(t.typed) > 0:
		st.Kind, st.Text = step.Prompt, strings.Join(t.typed, "\n\n")
		st.Skill, st.Approved = t.Skill, t.Approved
		if len(t.typed) > 1 {
			st.Queued = t.typed
		}
	case len(t.notices) > 0:
		st.Kind, st.Text = step.Notification, strings.Join(t.notices, "\n\n")
	default:
		st.Kind = step.Unknown
	}
	if st.HasNewInput() {
		st.PreviousPrompt, st.PreviousAnswer = t.prompt, t.answer
	}
	if st.Kind == step.Prompt {
		t.prompt, t.answer = st.Text, ""
	}
	t.start(st, replyAt).Retooled = t.Retooled
	t.pending, t.said, t.Replied = pending{}, "", true
	return t.Open
}

// BeginSide opens a request that the client made for itself. The pending input waits for the next one.
func (t *Thread) BeginSide(replyAt time.Time) {
	st := t.Base
	st.Loop, st.Kind = step.Side, step.Unknown
	t.start(st, replyAt)
}

func (t *Thread) start(st step.Step, replyAt time.Time) *Request {
	t.Close()
	t.Open = &Request{Step: st, Time: t.LastEvent}
	if t.LastEvent.IsZero() || !replyAt.IsZero() && (replyAt.Before(t.LastEvent) || replyAt.Sub(t.LastEvent) > longestReply) {
		t.Open.Time = replyAt
	}
	t.RepliedAt(replyAt)
	return t.Open
}

// RepliedAt notes that the open request's reply went on until a time.
func (t *Thread) RepliedAt(at time.Time) {
	if took := at.Sub(t.Open.Time); took <= longestReply {
		t.Open.Duration = max(t.Open.Duration, took)
	}
	t.Touch(at)
}

// YieldNested yields, as a side request, the nth call that the open reply was billed for outside its totals.
func (t *Thread) YieldNested(n int, model string, usage step.Usage) {
	st := t.Base
	st.Loop, st.Kind, st.Model = step.Side, step.Unknown, cmp.Or(model, st.Model)
	nested := Request{Step: st, Outcome: step.Outcome{Usage: usage}, Time: t.Open.Time, Key: KeyOf(t.Open.Key.String(), strconv.Itoa(n))}
	if t.Open.Reply != 0 {
		nested.Reply = KeyOf(t.Open.Reply.String(), strconv.Itoa(n))
	}
	t.yieldOnce(nested)
}

// Close yields the open request, unless it reported no usage.
func (t *Thread) Close() {
	if t.Open != nil && t.Open.Outcome.Usage != (step.Usage{}) {
		t.yieldOnce(*t.Open)
	}
	t.Open = nil
}

// yieldOnce leaves out a request that the log has merely written again.
func (t *Thread) yieldOnce(request Request) {
	if !t.yielded[request.Key] {
		t.yielded[request.Key], request.Step.ID = true, request.Key.String()
		t.Out.Yield(request)
	}
}
