package router

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
	"effort/internal/support/redact"
)

// What the task memory keeps, in characters.
const (
	memoryExchanges = 3
	memoryPrompt    = 4000
	memoryAnswer    = 1000
	memoryLasts     = 30 * 24 * time.Hour
)

const maxTyped = 4 * maxJudged

// taskMemory is the text that a service reads beyond the previous exchange. It is stored, redacted, only while a
// service is the classifier.
type taskMemory struct {
	Project string `json:"project"`
	// Exchanges ends with the latest typed prompt, whose answer comes with the next turn. Turn is that prompt's.
	Exchanges []classify.Exchange `json:"exchanges"`
	Turn      int                 `json:"turn"`
	// Task is the prompt that the task in hand began with, and the last answer to a typed turn of it.
	Task     classify.Exchange `json:"task"`
	TaskTurn int               `json:"task_turn"`
	// Doubt says why the memory cannot be trusted. Retaken says that a typed turn has started it afresh,
	// so the doubt ends when that turn completes.
	Doubt   string `json:"doubt,omitempty"`
	Retaken bool   `json:"retaken,omitempty"`
	// Typed has a fingerprint of each text typed in the latest turn. A client whose previous prompt is none of
	// them has a history that this memory does not describe.
	Typed []uint64 `json:"typed"`
}

func taskMemoryNote(key Key) string { return "memory/" + key.Conversation + "/" + key.Agent }

// loadMemory returns a memory in doubt when it fails.
func (r *Router) loadMemory(ctx context.Context, key Key, now time.Time) (memory taskMemory, found bool) {
	found, err := r.Store.Note(context.WithoutCancel(ctx), taskMemoryNote(key), now, &memory)
	if err != nil {
		r.fault("read task memory", err)
		return taskMemory{Doubt: "could not be read"}, true
	}
	return memory, found
}

func (r *Router) saveMemory(ctx context.Context, req *request, memory taskMemory) {
	r.Store.SaveNote(ctx, taskMemoryNote(keyOf(req.record)), memory, req.record.Time.Add(memoryLasts))
}

// recall returns the history to judge the step's new text against, and stores that text for later turns.
func (r *Router) recall(ctx context.Context, req *request, service classify.BackgroundReader, seen turnText) classify.Input {
	st, state, key := req.facts.Step, &req.state.Policy, keyOf(req.record)
	memory, found := r.loadMemory(ctx, key, req.record.Time)
	if !found && st.Parent != "" {
		memory, _ = r.loadMemory(ctx, Key{Conversation: st.Parent}, req.record.Time)
	}
	history := previousExchange(st)
	if !st.StartsTurn() {
		// What comes before a message is the running turn.
		history = withPrevious(history, memory.Exchanges)
		history.Background = memory.background(req, seen, memory.Exchanges, state.Task)
		memory.join(st.Messages, state.Turn.Notification)
		r.saveMemory(ctx, req, memory)
		return history
	}

	project, lastTurn := service.Project(st.Dir), state.Turn
	if memory.Project != "" && project != "" && project != memory.Project {
		memory, history, seen, lastTurn = taskMemory{}, classify.Input{}, turnText{}, policy.Turn{}
		state.Task, state.Inherited = level.Unset, level.Unset
		r.texts.change(key, func(t *turnText) { t.history, t.earlier = classify.Input{}, nil })
	}
	memory.check(st)
	memory.Project, req.facts.MemoryDoubt = cmp.Or(project, memory.Project), memory.Doubt
	memory.noteAnswer(st.PreviousAnswer, lastTurn.Notification)
	history = withPrevious(history, memory.Exchanges)
	history.Background = memory.background(req, seen, memory.Exchanges, state.Task)
	history.Background.LastTurn = classify.TurnSummary{Requests: lastTurn.Requests, FailedTools: lastTurn.FailedTools, Interrupted: st.Interrupted}
	memory.begin(st, state.Turn.Number+1)
	r.saveMemory(ctx, req, memory)
	return history
}

// check ends or raises a doubt, as a turn starts.
func (m *taskMemory) check(st step.Step) {
	if m.Retaken && !st.Interrupted {
		m.Doubt = ""
	}
	if len(m.Typed) > 0 && st.PreviousPrompt != "" && !slices.Contains(m.Typed, fingerprint(st.PreviousPrompt)) {
		*m = taskMemory{Project: m.Project, Doubt: "belongs to another branch of this conversation"}
	}
	m.Retaken = m.Doubt != "" && isTyped(st)
}

// noteAnswer takes in the last reply. One to a notification becomes the previous answer, and leaves the task alone.
func (m *taskMemory) noteAnswer(answer string, toNotification bool) {
	if answer == "" || len(m.Exchanges) == 0 {
		return
	}
	answer = redact.Ends(answer, memoryAnswer)
	m.Exchanges[len(m.Exchanges)-1].Answer = answer
	if !toNotification {
		m.Task.Answer = answer
	}
}

func isTyped(st step.Step) bool {
	return st.Kind == step.Prompt && !st.FollowUp && strings.TrimSpace(st.Text) != ""
}

func (m *taskMemory) begin(st step.Step, turn int) {
	if isTyped(st) {
		m.Exchanges = lastOf(append(m.Exchanges, classify.Exchange{Prompt: redact.Ends(st.Text, memoryPrompt)}), memoryExchanges)
		m.Turn = turn
	}
	// Some clients go on naming the prompt before an approved plan as the previous one.
	if isTyped(st) && !st.Approved {
		m.Typed = nil
	}
	m.noteTyped(slices.Concat([]string{st.Text}, st.Queued, st.Messages))
}

// join adds messages that were typed mid-turn to the task.
func (m *taskMemory) join(messages []string, inNotification bool) {
	m.noteTyped(messages)
	if !inNotification {
		m.Task.Prompt = redact.Ends(strings.TrimSpace(m.Task.Prompt+"\n"+strings.Join(messages, "\n")), memoryPrompt)
	}
}

func (m *taskMemory) noteTyped(texts []string) {
	for _, text := range texts {
		if m.Typed = append(m.Typed, fingerprint(text)); len(m.Typed) > maxTyped {
			// The first is the typed prompt, which any number of notifications can follow.
			m.Typed = slices.Delete(m.Typed, 1, 2)
		}
	}
}

// split returns the exchanges before a running turn, and that turn's own prompt if it was typed.
func (m *taskMemory) split(turn int) (earlier []classify.Exchange, own string) {
	if last := len(m.Exchanges) - 1; last >= 0 && m.Turn == turn {
		return m.Exchanges[:last], m.Exchanges[last].Prompt
	}
	return m.Exchanges, ""
}

// withPrevious supplies the previous exchange where the door had none.
func withPrevious(in classify.Input, earlier []classify.Exchange) classify.Input {
	if last := len(earlier) - 1; last >= 0 && in.PreviousPrompt == "" {
		in.PreviousPrompt, in.PreviousAnswer = earlier[last].Prompt, earlier[last].Answer
	}
	return in
}

// background describes what came before the last of the earlier exchanges.
func (m *taskMemory) background(req *request, seen turnText, earlier []classify.Exchange, taskLevel level.Level) classify.Background {
	st := req.facts.Step
	background := classify.Background{Dir: st.Dir, Evidence: seen.evidence, Older: slices.Clone(earlier[:max(0, len(earlier)-1)])}
	// A turn that began the task has no previous one to continue.
	if m.Task.Prompt != "" && (st.HasNewInput() || m.TaskTurn != req.state.Policy.Turn.Number) {
		background.Task = classify.Task{Exchange: m.Task, Level: taskLevel, Evidence: seen.earlier}
	}
	return background
}

// noteTask makes the turn's prompt the request of the task in hand, unless the turn continues one.
func (r *Router) noteTask(ctx context.Context, req *request) {
	st, key := req.facts.Step, keyOf(req.record)
	if !isTyped(st) {
		return
	}
	memory, _ := r.loadMemory(ctx, key, req.record.Time)
	if _, own := memory.split(req.state.Policy.Turn.Number); own != "" && (!req.facts.Continues() || memory.Task.Prompt == "") {
		memory.Task, memory.TaskTurn = classify.Exchange{Prompt: own}, memory.Turn
		r.saveMemory(ctx, req, memory)
		r.texts.change(key, func(t *turnText) { t.earlier = nil })
	}
}

// fingerprint reads only a text's last words, which are the same however a client joins or wraps prompts.
func fingerprint(text string) uint64 {
	const tailBytes, tailWords = 400, 8
	_, text = policy.CutLevelCommand(text)
	words := strings.Fields(text[max(0, len(text)-tailBytes):])
	return xxh3.HashString(strings.Join(lastOf(words, tailWords), " "))
}
