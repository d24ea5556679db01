package dialog

import (
	"strings"

	"effort/internal/client/habit"
)

// Several clients put their own notes to the model between these tags.
const (
	reminderTag = "<system-reminder>"
	reminderEnd = "</system-reminder>"
)

// news is what some messages from the client's side bring.
type news struct {
	clients habit.Set
	// typed has an empty entry for an image or a file that came without words.
	typed, midTurn, notices []string
	results                 []part
	skill                   string
	interrupted             bool
}

func (d *Dialog) gather(messages []Message) news {
	n := news{clients: d.Clients}
	for _, m := range messages {
		if m.Role == User || m.Role == Tool {
			n.addMessage(m)
		}
	}
	return n
}

func (n *news) addMessage(m Message) {
	attached, last := false, habit.Typed
	for _, p := range m.parts() {
		switch {
		case p.kind == result:
			n.results = append(n.results, p)
		case last == habit.FileName:
			attached, last = true, habit.Typed
		case p.kind == media:
			attached = true
		case p.kind != text:
		case last == habit.Skill && n.clients.KindOf(habit.Messages, p.body.Opening()) != habit.Skill:
			// A skill's body follows its command.
			if !strings.HasPrefix(p.body.Opening(), reminderTag) {
				last = habit.Typed
			}
		default:
			last = n.addText(p.body.Text())
			attached = attached || last == habit.Typed
		}
	}
	if attached && len(n.typed) == 0 && len(n.results) == 0 {
		n.typed = []string{""}
	}
}

func (n *news) addText(said string) habit.Kind {
	start := strings.TrimSpace(said)
	for strings.HasPrefix(start, reminderTag) {
		reminder, rest, _ := strings.Cut(start[len(reminderTag):], reminderEnd)
		n.addReminder(strings.TrimSpace(reminder))
		start = strings.TrimSpace(rest)
		said = start
	}
	if start == "" {
		return habit.Injected
	}
	kind, words := n.clients.Read(habit.Messages, said)
	switch {
	case kind == habit.Skill:
		command := n.clients.Words(habit.Messages, kind, words)
		name, _, _ := strings.Cut(command, " ")
		n.skill, n.typed = strings.TrimPrefix(name, "/"), append(n.typed, command)
	case kind == habit.MidTurn || kind == habit.Notice:
		n.addReminder(strings.TrimSpace(words))
	case kind == habit.Interruption || kind == habit.Summary:
		*n = news{clients: n.clients, interrupted: kind == habit.Interruption}
	case kind == habit.UserShell:
		// Nobody has asked the model for anything.
		n.notices = append(n.notices, "")
	case kind == habit.Typed && words != "":
		n.typed = append(n.typed, words)
	}
	return kind
}

func (n *news) addReminder(reminder string) {
	if kind := n.clients.KindOf(habit.Messages, reminder); kind == habit.MidTurn {
		n.midTurn = append(n.midTurn, n.clients.Words(habit.Messages, kind, reminder))
	} else if kind == habit.Notice {
		n.notices = append(n.notices, reminder)
	}
}
