package responses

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
	request := r.forHabits()
	request.Side = !strings.HasSuffix(r.path, createPath) || r.warmsUp() || slices.ContainsFunc(r.items[r.history.Tail():], r.asksForItself)
	st := r.clients.Identify(request)
	st.Model = r.model
	st.Dir, st.PlanMode = r.announced()
	st.ClientLevel, _ = r.clientLevel()
	st.ID = r.whole.Then(wire.Sum([]byte(r.model + "/" + st.ClientLevel.String()))).String()
	// The provider can add to a stored conversation out of our sight.
	st.Wire.Fixed = r.fields["conversation"].Present()
	st.Wire.Fresh = len(r.history.Spans)+r.past.Replies == 0 && !st.Wire.Fixed
	if st.Loop == step.Side {
		st.Kind = step.Unknown
		return st
	}
	r.readTail(&st)
	return st
}

func (r *request) forHabits() habit.Request {
	return habit.Request{Form: habit.Items, Header: r.header, Metadata: r.fields["client_metadata"]}
}

func (r *request) asksForItself(it item) bool {
	return it.kind == compactionTrigger || it.kind == user && r.clients.IsSidePrompt(firstText(it.content()).Opening())
}

// news is what the items after the last reply bring.
type news struct {
	typed, notices []string
	// typedFrom is the index of the first typed message, and turn is the client's id for the turn of the last.
	typedFrom int
	turn      string
	outputs   []item
	// restarted says that an interruption or a compaction stands between the last reply and the typed text.
	restarted, interrupted bool
}

func (r *request) gatherNews() news {
	var n news
	for i := r.history.Tail(); i < len(r.items); i++ {
		switch it := r.items[i]; it.kind {
		case output:
			n.outputs = append(n.outputs, it)
		case compaction:
			n = news{restarted: true}
		case agentMessage:
			n.notices = append(n.notices, joinTexts(it.content()))
		case user, instruction:
			n.add(i, it, readMessage(r.clients, it))
		}
	}
	return n
}

func (n *news) add(index int, it item, m UserMessage) {
	if m.Interruption || m.summary {
		*n = news{restarted: true, interrupted: m.Interruption}
	}
	if m.Notice != "" {
		n.notices = append(n.notices, m.Notice)
	}
	if !m.Typed {
		return
	}
	// A prompt whose turn failed stays in the history with no reply.
	if turn := it.turn(); len(n.typed) == 0 || turn != n.turn {
		n.typed, n.typedFrom, n.turn = nil, index, turn
	}
	n.typed = append(n.typed, m.Text)
}

// readTail says what the request answers.
func (r *request) readTail(st *step.Step) {
	n := r.gatherNews()
	midTurn := len(n.outputs) > 0 && !n.restarted
	if replyTurn := r.replyTurn(); n.turn != "" && replyTurn != "" {
		midTurn = replyTurn == n.turn
	}

	switch {
	case r.readTask(st, n.notices):
	case len(n.typed) > 0 && !midTurn:
		st.Kind, st.Text, st.Interrupted = step.Prompt, strings.Join(n.typed, "\n\n"), n.interrupted
		if len(n.typed) > 1 {
			st.Queued = n.typed
		}
	case midTurn:
		st.Kind, st.Messages, st.Tools = step.Continuation, n.typed, r.tools(n.outputs, r.clients.Named(st.Client))
		st.Reply = r.replyText()
	case len(n.notices) > 0 && st.Loop == step.Subagent:
		st.Kind, st.Text = step.Prompt, strings.Join(n.notices, "\n\n")
	case len(n.notices) > 0 && !r.continuesTurn():
		st.Kind, st.Text = step.Notification, strings.Join(n.notices, "\n\n")
	default:
		st.Kind = step.Unknown
	}
	if len(n.typed) == 0 {
		n.typedFrom = r.history.Tail()
	}
	if st.HasNewInput() {
		st.PreviousPrompt, st.PreviousAnswer = r.exchangeBefore(n.typedFrom)
	}
}

// readTask reports whether the last notice gives a subagent a task. Whatever precedes that in a fork is its parent's.
func (r *request) readTask(st *step.Step, notices []string) (found bool) {
	read := r.clients.Named(st.Client).ReadTask
	if st.Loop != step.Subagent || read == nil || len(notices) == 0 {
		return false
	}
	if st.Text, st.Task.TitleOnly = read(notices[len(notices)-1]); st.Text != "" {
		st.Kind = step.Prompt
	}
	return st.Text != ""
}

// continuesTurn reports whether the client puts the last item in the same turn as the last reply.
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
		if m := readMessage(r.clients, it); m.Typed {
			return m.Text, reply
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
