package transcript

import (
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

// thread turns one loop's events, in order, into requests. Every format feeds one.
type thread struct {
	out sink
	// base holds what each of the thread's steps starts from.
	base step.Step

	// news is what has come in since the last reply began.
	news
	// open is the latest request. It is yielded when the next begins, as its reply may span many rows.
	open *Request
	// said is the open request's public text. prompt and answer are the turn's, so far.
	said, prompt, answer string
	windows              int
	replied              bool
	lastEvent            time.Time
	yielded              map[key]bool
}

type news struct {
	typed, notices []string
	tools          []step.Tool
	skill          string
	approved       bool
	interrupted    bool
}

func newThread(out sink, client string) *thread {
	base := step.Step{Client: client, Conversation: out.path, Loop: step.Main}
	return &thread{out: out, base: base, yielded: map[key]bool{}}
}

func bounded[T any](list []T, item T) []T {
	if len(list) == maxPending {
		list = list[1:]
	}
	return append(list, item)
}

// cut keeps both ends of a long text.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return redact.Cut(text, limit)
}

func (t *thread) touch(at time.Time) {
	if !at.IsZero() {
		t.lastEvent = at
	}
}

// addTyped notes the user's own words. Behind tool results they join the running turn.
func (t *thread) addTyped(text string, at time.Time) {
	t.typed = bounded(t.typed, cut(text, maxText))
	t.touch(at)
}

func (t *thread) addNotice(text string, at time.Time) {
	t.notices = bounded(t.notices, cut(text, maxText))
	t.touch(at)
}

func (t *thread) addTool(tool step.Tool, at time.Time) {
	t.tools = bounded(t.tools, tool)
	t.touch(at)
}

// endTurn says that whatever comes next starts a turn.
func (t *thread) endTurn() { t.tools = nil }

func (t *thread) interrupt() { t.news = news{interrupted: true} }

func (t *thread) compact() { t.windows++ }

// say notes public text of the open request's reply.
func (t *thread) say(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if t.said != "" {
		text = t.said + "\n" + text
	}
	t.said = cut(text, maxText)
	t.answer = t.said
}

// begin opens the request that the news led to. The format fills in its key and its outcome.
func (t *thread) begin(replyAt time.Time) *Request {
	st := t.base
	st.Interrupted, st.Wire.Fresh = t.interrupted, !t.replied
	if t.windows > 0 {
		st.Wire.Window = strconv.Itoa(t.windows)
	}
	switch {
	case len(t.tools) > 0:
		st.Kind, st.Tools, st.Messages, st.Reply = step.Continuation, t.tools, t.typed, t.said
	case len(t.typed) > 0:
		st.Kind, st.Text = step.Prompt, strings.Join(t.typed, "\n\n")
		st.Skill, st.Approved = t.skill, t.approved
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
	t.news, t.said, t.replied = news{}, "", true
	return t.start(st, replyAt)
}

// beginSide opens a request that the client made for itself. The news waits for the next one.
func (t *thread) beginSide(replyAt time.Time) {
	st := t.base
	st.Loop, st.Kind = step.Side, step.Unknown
	t.start(st, replyAt)
}

func (t *thread) start(st step.Step, replyAt time.Time) *Request {
	t.close()
	t.open = &Request{Step: st, Time: t.lastEvent}
	if t.lastEvent.IsZero() || !replyAt.IsZero() && (replyAt.Before(t.lastEvent) || replyAt.Sub(t.lastEvent) > longestReply) {
		t.open.Time = replyAt
	}
	t.repliedAt(replyAt)
	return t.open
}

// repliedAt notes that the open request's reply went on until a time.
func (t *thread) repliedAt(at time.Time) {
	if took := at.Sub(t.open.Time); took <= longestReply {
		t.open.Duration = max(t.open.Duration, took)
	}
	t.touch(at)
}

// close yields the open request, unless it reported no usage or the log has merely written it again.
func (t *thread) close() {
	request := t.open
	t.open = nil
	if request == nil || request.Outcome.Usage == (step.Usage{}) || t.yielded[request.key] {
		return
	}
	t.yielded[request.key] = true
	request.Step.ID = strconv.FormatUint(uint64(request.key), 16)
	t.out.yield(*request)
}
