package router

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"effort/internal/classify"
	"effort/internal/level"
	"effort/internal/redact"
	"effort/internal/step"
)

// What the task memory keeps, in characters.
const (
	memoryExchanges = 3
	memoryPrompt    = 4000
	memoryAnswer    = 1000
	memoryLasts     = 30 * 24 * time.Hour
)

// taskMemory is the text that a service reads beyond the previous exchange. It is stored, redacted, only while a
// service is the classifier.
type taskMemory struct {
	Project string `json:"project"`
	// Exchanges ends with the latest typed prompt, whose answer comes with the next turn.
	Exchanges []classify.Exchange `json:"exchanges"`
	// Request is the prompt that the task in hand began with, and RequestTurn the number of its turn.
	Request     string `json:"request"`
	RequestTurn int    `json:"request_turn"`
	// Typed has a fingerprint of each text typed in the latest turn. A client whose previous prompt is none of
	// them has a history that this memory does not describe.
	Typed []uint64 `json:"typed"`
}

func taskMemoryNote(key Key) string { return "memory/" + key.Conversation + "/" + key.Agent }

func (r *Router) loadMemory(ctx context.Context, key Key, now time.Time) (memory taskMemory, err error) {
	if _, err = r.Store.Note(ctx, taskMemoryNote(key), now, &memory); err != nil {
		r.fault("read task memory", err)
		return taskMemory{}, err
	}
	return memory, nil
}

// recall returns the history to judge the step's new text against, and stores that text for later turns.
func (r *Router) recall(ctx context.Context, req *request, service classify.Service, seen desk) classify.Input {
	st, key, now := req.facts.Step, keyOf(req.record), req.record.Time
	memory, err := r.loadMemory(ctx, key, now)
	history := previousExchange(st)
	if !st.StartsTurn() {
		memory.noteTyped(st.Messages...)
		r.Store.SaveNote(ctx, taskMemoryNote(key), memory, now.Add(memoryLasts))
		history.Background = memory.background(req, seen, false)
		return history
	}

	project := service.Project(st.Dir)
	switch {
	case err != nil:
		req.facts.MemoryDoubt = "could not be read"
	case memory.Project != "" && project != "" && project != memory.Project:
		memory, history, seen = taskMemory{}, classify.Input{}, desk{}
		req.state.Policy.Task, req.state.Policy.Inherited = level.Unset, level.Unset
	case len(memory.Typed) > 0 && st.PreviousPrompt != "" && !slices.Contains(memory.Typed, fingerprint(st.PreviousPrompt)):
		req.facts.MemoryDoubt = "belongs to another branch of this conversation"
		if st.Kind == step.Prompt {
			memory = taskMemory{}
		}
	}
	if project != "" {
		memory.Project = project
	}
	if last := len(memory.Exchanges) - 1; last >= 0 {
		if st.PreviousAnswer != "" {
			memory.Exchanges[last].Answer = redact.Ends(st.PreviousAnswer, memoryAnswer)
		}
		if history.PreviousPrompt == "" {
			history.PreviousPrompt, history.PreviousAnswer = memory.Exchanges[last].Prompt, memory.Exchanges[last].Answer
		}
	}
	history.Background = memory.background(req, seen, true)
	if st.Kind == step.Prompt && !st.FollowUp {
		memory.begin(st)
	}
	r.Store.SaveNote(ctx, taskMemoryNote(key), memory, now.Add(memoryLasts))
	return history
}

func (m *taskMemory) begin(st step.Step) {
	m.Exchanges = lastOf(append(m.Exchanges, classify.Exchange{Prompt: redact.Ends(st.Text, memoryPrompt)}), memoryExchanges)
	m.Typed = nil
	m.noteTyped(slices.Concat([]string{st.Text}, st.Queued, st.Messages)...)
	if st.Approved {
		// Some clients go on naming the prompt before the plan as the previous one.
		m.noteTyped(st.PreviousPrompt)
	}
}

func (m *taskMemory) noteTyped(texts ...string) {
	for _, text := range texts {
		m.Typed = lastOf(append(m.Typed, fingerprint(text)), 2*maxJudged)
	}
}

// background describes what came before the previous exchange. Inside a turn, the memory's last exchange is the
// turn's own.
func (m *taskMemory) background(req *request, seen desk, startsTurn bool) classify.Background {
	st, state := req.facts.Step, req.state.Policy
	background := classify.Background{Dir: st.Dir, Evidence: seen.evidence}
	before, taskLevel := m.Exchanges, state.Task
	if startsTurn {
		background.LastTurn = classify.TurnSummary{Requests: state.Turn.Requests, FailedTools: state.Turn.FailedTools, Interrupted: st.Interrupted}
	} else {
		before, taskLevel = before[:max(0, len(before)-1)], state.Turn.Task
	}
	if len(before) == 0 {
		return background
	}
	last := before[len(before)-1]
	background.Older = slices.Clone(before[:len(before)-1])
	background.Task = classify.Task{Exchange: last, Level: taskLevel, Evidence: seen.earlier}
	if m.Request != "" && (startsTurn || m.RequestTurn != state.Turn.Number) {
		background.Task.Prompt = m.Request
	}
	return background
}

// noteTask makes the turn's prompt the request of the task in hand, unless the turn continues one.
func (r *Router) noteTask(ctx context.Context, req *request) {
	st, key, now := req.facts.Step, keyOf(req.record), req.record.Time
	if st.Kind != step.Prompt || st.FollowUp || strings.TrimSpace(st.Text) == "" {
		return
	}
	memory, err := r.loadMemory(ctx, key, now)
	if err != nil || req.facts.Continues() && memory.Request != "" {
		return
	}
	memory.Request, memory.RequestTurn = redact.Ends(st.Text, memoryPrompt), req.state.Policy.Turn.Number
	r.Store.SaveNote(ctx, taskMemoryNote(key), memory, now.Add(memoryLasts))
}

// fingerprint reads only a text's last words, which are the same however a client joins or wraps prompts.
func fingerprint(text string) uint64 {
	const tailBytes, tailWords = 400, 8
	words := strings.Fields(text[max(0, len(text)-tailBytes):])
	return xxh3.HashString(strings.Join(lastOf(words, tailWords), " "))
}
