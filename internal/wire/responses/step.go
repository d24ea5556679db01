package responses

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
	st := step.Step{Model: r.model, Dir: r.directory(), PlanMode: r.inPlanMode()}
	st.ClientLevel, _ = r.clientLevel()
	st.ID = r.whole.Then(wire.Sum([]byte(r.model + "/" + st.ClientLevel.String()))).String()
	// The provider can add to a stored conversation out of our sight.
	st.Wire.Fixed = r.fields["conversation"].Present()
	st.Wire.Fresh = len(r.replies)+r.past.Replies == 0 && !st.Wire.Fixed
	r.identify(&st)
	if st.Loop == step.Side {
		st.Kind = step.Unknown
		return st
	}
	r.readTail(&st)
	return st
}

const (
	codex        = "codex"
	turnMetadata = "x-codex-turn-metadata"
)

func (r *request) fromCodex() bool {
	return strings.HasPrefix(strings.ToLower(r.header.Get("Originator")), codex) ||
		r.header.Get(turnMetadata) != "" || r.fields["client_metadata"].Get(turnMetadata).Present()
}

// identify says whose request this is.
func (r *request) identify(st *step.Step) {
	header := r.header.Get
	// The body comes first: a WebSocket's headers describe only its first request.
	inBody := func(key string) string { return r.fields["client_metadata"].Get(key).Text() }
	metadata := wire.Parse([]byte(cmp.Or(inBody(turnMetadata), header(turnMetadata))))
	told := func(key string) string { return metadata.Get(key).Text() }

	session := cmp.Or(header("Session-Id"), header("Session_id"), told("session_id"), header("X-Session-Id"))
	thread := cmp.Or(header("Thread-Id"), told("thread_id"), session)
	role := header("X-Openai-Subagent")
	st.Conversation = cmp.Or(session, thread)
	st.Wire.Window = cmp.Or(inBody("x-codex-window-id"), told("window_id"), header("X-Codex-Window-Id"))
	// Ultra is a mode that the user chose, which Codex sends as xhigh.
	st.SetByHand = told("reasoning_effort") == "ultra"
	st.Client = dialog.Client(r.header)
	if r.fromCodex() {
		st.Client = codex
	}

	switch {
	case r.isSide(told("request_kind"), told("thread_source"), role):
		st.Loop = step.Side
	case role != "" || told("thread_source") == "subagent":
		st.Loop, st.Agent, st.AgentType = step.Subagent, cmp.Or(thread, role), cmp.Or(told("agent_role"), role)
	default:
		st.Loop, st.Conversation, st.Parent = step.Main, thread, told("forked_from_thread_id")
	}
	if st.Loop == step.Side && thread != st.Conversation {
		st.Agent = thread
	}
	if who := dialog.Identify(r.header); who.Client == dialog.Opencode && who.Conversation != "" {
		st.Conversation, st.Parent, st.Agent = who.Conversation, who.Parent, who.Agent
		if st.Loop == step.Main {
			st.Loop = who.Loop
		}
	}
}

// sideRoles are the threads and subagents that Codex starts for its own housekeeping.
var sideRoles = []string{"thread_title", "compact", "memory_consolidation", "guardian"}

func (r *request) isSide(requestKind, source, role string) bool {
	return requestKind != "" && requestKind != "turn" ||
		slices.Contains(sideRoles, source) || slices.Contains(sideRoles, role) ||
		!strings.HasSuffix(r.path, createPath) || r.warmsUp() ||
		slices.ContainsFunc(r.items[r.tail():], asksForItself)
}

func asksForItself(it item) bool {
	return it.kind == compactionTrigger || it.kind == user && dialog.IsSidePrompt(firstText(it.content()).Head(openingBytes))
}

// news is what the items after the last reply bring.
type news struct {
	typed, notices []string
	// typedFrom is the index of the first typed message, and turn is Codex's id for the turn of the last.
	typedFrom int
	turn      string
	outputs   []item
	// restarted says that an interruption or a compaction stands between the last reply and the typed text.
	restarted, interrupted bool
}

func (r *request) gatherNews() news {
	var n news
	for i := r.tail(); i < len(r.items); i++ {
		switch it := r.items[i]; it.kind {
		case output:
			n.outputs = append(n.outputs, it)
		case compaction:
			n = news{restarted: true}
		case agentMessage:
			n.notices = append(n.notices, joinTexts(it.content()))
		case user, instruction:
			n.add(i, it)
		}
	}
	return n
}

func (n *news) add(index int, it item) {
	m := readMessage(it)
	if m.interruption || m.summary {
		*n = news{restarted: true, interrupted: m.interruption}
	}
	if m.notice != "" {
		n.notices = append(n.notices, m.notice)
	}
	if !m.typed {
		return
	}
	// A prompt whose turn failed stays in the history with no reply.
	if turn := it.turn(); len(n.typed) == 0 || turn != n.turn {
		n.typed, n.typedFrom, n.turn = nil, index, turn
	}
	n.typed = append(n.typed, m.text)
}

// readTail says what the request answers.
func (r *request) readTail(st *step.Step) {
	n := r.gatherNews()
	midTurn := len(n.outputs) > 0 && !n.restarted
	if replyTurn := r.replyTurn(); n.turn != "" && replyTurn != "" {
		midTurn = replyTurn == n.turn
	}

	switch {
	case len(n.typed) > 0 && !midTurn:
		st.Kind, st.Text, st.Interrupted = step.Prompt, strings.Join(n.typed, "\n\n"), n.interrupted
		if len(n.typed) > 1 {
			st.Queued = n.typed
		}
	case midTurn:
		st.Kind, st.Messages, st.Tools = step.Continuation, n.typed, r.tools(n.outputs)
		st.Reply = r.replyText()
	case len(n.notices) > 0 && st.Loop == step.Subagent:
		st.Kind, st.Text = step.Prompt, strings.Join(n.notices, "\n\n")
	case len(n.notices) > 0 && !r.continuesTurn():
		st.Kind, st.Text = step.Notification, strings.Join(n.notices, "\n\n")
	default:
		st.Kind = step.Unknown
	}
	if len(n.typed) == 0 {
		n.typedFrom = r.tail()
	}
	if st.HasNewInput() {
		st.PreviousPrompt, st.PreviousAnswer = r.exchangeBefore(n.typedFrom)
	}
}

// continuesTurn reports whether Codex puts the last item in the same turn as the last reply.
func (r *request) continuesTurn() bool {
	turn := r.replyTurn()
	return turn != "" && turn == r.items[len(r.items)-1].turn()
}

// exchangeBefore returns the last prompt before an item, and the last answer to that prompt.
func (r *request) exchangeBefore(index int) (prompt, reply string) {
	for _, it := range slices.Backward(r.items[:index]) {
		if it.kind == answer && reply == "" {
			reply = joinTexts(it.content())
		}
		if it.kind != user {
			continue
		}
		if m := readMessage(it); m.typed {
			return m.text, reply
		}
	}
	return r.recent.prompt, cmp.Or(reply, r.recent.answer)
}

func (r *request) replyText() string {
	var texts []string
	for _, it := range r.lastReply() {
		if it.kind == answer {
			texts = append(texts, endsOfTexts(textsOf(it.content())))
		}
	}
	return strings.Join(texts, "\n")
}
