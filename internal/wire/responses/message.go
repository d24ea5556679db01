package responses

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"effort/internal/client/habit"
	"effort/internal/wire"
)

// UserMessage is what one message from the client's side amounts to, once injected text is set aside.
type UserMessage struct {
	// Typed says that the user wrote or attached something. An image alone leaves Text empty.
	Typed bool
	// Notice is a subagent's report.
	Text, Notice string
	// Interruption and summary each say that what came before is over.
	Interruption, summary bool
}

// ReadUserMessage reads one user item of a history that was saved to disk.
func ReadUserMessage(client *habit.Habits, saved wire.Value) UserMessage {
	return readMessage(habit.Set{client}, newItem(saved, itemFacts{kind: user}))
}

func readMessage(clients habit.Set, it item) UserMessage {
	var tags, texts []string
	for _, tag := range it.Get(metadataKey, "content_item_kinds").Elements() {
		tags = append(tags, tag.Text())
	}
	var m UserMessage
	inFile := false
	for i, part := range textsOf(it.content()) {
		if inFile {
			m.Typed, inFile = it.kind == user, false
			continue
		}
		kind, words := clients.Read(habit.Items, part.Text())
		typed := kind == habit.Typed
		if i < len(tags) && tags[i] != "unknown" {
			typed = strings.HasPrefix(tags[i], "user.") && (typed || tags[i] == "user.text")
		}
		switch {
		case typed && it.kind == user:
			m.Typed = true
			if words != "" {
				texts = append(texts, words)
			}
		case kind == habit.FileName:
			inFile = true
		case kind == habit.Interruption:
			m.Interruption = true
		case kind == habit.Summary:
			m.summary = true
		case kind == habit.Notice:
			m.Notice = part.Text()
		}
	}
	m.Text = strings.Join(texts, "\n")
	return m
}

// announced returns the working directory and the mode that the client last stated.
func (r *request) announced() (dir string, planMode bool) {
	dir, planMode = r.recent.dir, r.recent.planMode
	for _, h := range r.clients {
		if h.Directory != nil {
			dir = cmp.Or(h.Directory(r.latest), dir)
		}
		if h.PlanMode != nil {
			if on, stated := h.PlanMode(r.latest); stated {
				planMode = on
			}
		}
	}
	return dir, planMode
}

// latest is a habit.Latest.
func (r *request) latest(fromUser bool, tag, word string) string {
	of := instruction
	if fromUser {
		of = user
	}
	name := []byte(strings.Trim(tag, "<>"))
	for _, it := range slices.Backward(r.items) {
		if it.kind != of || !bytes.Contains(it.Raw, name) {
			continue
		}
		for _, part := range slices.Backward(textsOf(it.content())) {
			if part.Head(len(tag)) == tag && bytes.Contains(part.Raw, []byte(word)) {
				return part.Text()
			}
		}
	}
	return ""
}
