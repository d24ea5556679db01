package dialog

import (
	"slices"
	"strings"

	"effort/internal/client/habit"
	"effort/internal/client/toolcall"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/wire"
)

// A Call is what a dialect knows of a request besides its messages.
type Call struct {
	habit.Request
	Model string
	Level level.Level
	// Prewarm says that the request only fills the cache, whatever its headers say.
	Prewarm bool
	// Flags says that the API has an error flag for tool results.
	Flags bool
}

// Step describes the request. It decodes the last reply and what follows it, and for a prompt the turn before.
func (d *Dialog) Step(c Call) step.Step {
	// Compaction replaces the opening of a history.
	window := ""
	if first := slices.IndexFunc(d.Messages, func(m Message) bool { return m.Role != System }); first >= 0 {
		window = d.Messages[first].hash.String()
	}
	c.Side, c.Task = d.asksForItself(), func() string { return window }
	st := d.Clients.Identify(c.Request)
	st.Model, st.ClientLevel, st.Dir = c.Model, c.Level, d.directory(c.System)
	st.ID = d.whole.Then(wire.Sum([]byte(c.Model + "/" + c.Level.String()))).String()
	st.Wire = step.Wire{Fresh: len(d.History.Spans) == 0, NewInput: d.HasNewInput()}
	if c.Prewarm || st.Loop == step.Side {
		st.Loop, st.Kind = step.Side, step.Unknown
		return st
	}
	st.Wire.Window = window
	d.readTail(&st, c.Flags)
	if st.HasNewInput() {
		st.PreviousPrompt, st.PreviousAnswer = d.lastExchange()
		st.PlanMode = !st.Approved && d.inPlanMode()
	}
	return st
}

// readTail says what the request answers.
func (d *Dialog) readTail(st *step.Step, flags bool) {
	n := d.gather(d.Messages[d.History.Tail():])
	if len(n.results) > 0 {
		d.readResults(st, n, flags)
		return
	}
	switch typed := slices.Concat(n.midTurn, n.typed); {
	case len(typed) > 0:
		st.Kind, st.Text, st.Skill, st.Interrupted = step.Prompt, strings.Join(typed, "\n\n"), n.skill, n.interrupted
		if len(typed) > 1 {
			st.Queued = typed
		}
	case len(n.notices) > 0:
		st.Kind, st.Text = step.Notification, strings.Join(n.notices, "\n\n")
	default:
		st.Kind = step.Unknown
	}
}

func (d *Dialog) readResults(st *step.Step, n news, flags bool) {
	calls := map[string]part{}
	for _, m := range d.lastReply() {
		for _, p := range m.parts() {
			if p.kind == call {
				calls[p.id.Text()] = p
			}
		}
	}
	st.Kind, st.Messages, st.Reply = step.Continuation, n.midTurn, answerOf(d.lastReply())
	client := d.Clients.Named(st.Client)
	if !client.LabelsMidTurn {
		st.Messages = append(st.Messages, n.typed...)
	}
	for _, r := range n.results {
		called, status := calls[r.id.Text()], toolcall.Unmarked
		if flagged := string(r.isError.Raw) == "true"; flagged || flags {
			status = toolcall.Flag(flagged)
		}
		tool := DescribeTool(client, called.name, called.body, r.body, status)
		if client.ApprovedPlan != nil {
			const maxPlan = 100_000
			if plan, approved := client.ApprovedPlan(tool, func() string { return textOf(r.body, maxPlan) }); approved {
				st.Kind, st.Text, st.Approved, st.Tools, st.Reply = step.Prompt, plan, true, nil, ""
				return
			}
		}
		if client.LabelsMidTurn && !d.hasSystemMessages() {
			st.Messages = append(st.Messages, d.embeddedMessages(tool)...)
		}
		st.Tools = append(st.Tools, tool)
	}
}

func (d *Dialog) lastReply() []Message { return d.Messages[d.History.Last().First:d.History.Tail()] }

// answerOf returns the public text of a reply.
func answerOf(reply []Message) string {
	var texts []string
	for _, m := range reply {
		if said := textOf(m.Content, step.MaxOutput); m.Role == Assistant && said != "" {
			texts = append(texts, said)
		}
	}
	return strings.Join(texts, "\n")
}

// lastExchange returns the last prompt that has a reply, and the last answer to it.
func (d *Dialog) lastExchange() (prompt, answer string) {
	for i, m := range slices.Backward(d.Messages[:d.History.Tail()]) {
		if m.Role == Assistant && answer == "" {
			answer = answerOf(d.Messages[i : i+1])
		}
		if m.Role != User || !m.Input {
			continue
		}
		if n := d.gather(d.Messages[i : i+1]); len(n.typed) > 0 && len(n.results) == 0 {
			return strings.Join(n.typed, "\n\n"), answer
		}
	}
	return "", answer
}

// hasSystemMessages tells the models that take reminders as messages from those that get them inside tool results.
func (d *Dialog) hasSystemMessages() bool {
	return slices.ContainsFunc(d.Messages, func(m Message) bool { return m.Role == System })
}
