package dialog

import (
	"strings"
)

// What clients write under the user's name.
const (
	reminderTag    = "<system-reminder>"
	reminderEnd    = "</system-reminder>"
	midTurnOpening = "The user sent a new message while you were working:"
	midTurnClosing = "This is how Claude Code surfaces"
)

var (
	injectedOpenings = []string{"<local-command-", "<command-name>", "<bash-stdout>", "<bash-stderr>", "<ide_", "<total_tokens>"}
	summaryOpenings  = []string{
		"This session is being continued from a previous conversation", "The conversation history before this point was compacted",
		"What did we do so far?", "Continue if you have next steps",
	}
)

// news is what some messages from the client's side bring.
type news struct {
	// typed has an empty entry for an image or a file that came without words.
	typed, midTurn, notices []string
	results                 []part
	skill                   string
	interrupted             bool
}

func gather(messages []Message) news {
	var n news
	for _, m := range messages {
		if m.Role == User || m.Role == Tool {
			n.addMessage(m)
		}
	}
	return n
}

func (n *news) addMessage(m Message) {
	attached, inSkill := false, false
	for _, p := range m.parts() {
		switch {
		case p.kind == result:
			n.results = append(n.results, p)
		case p.kind == media:
			attached = true
		case p.kind != text:
		case hasPrefix(opening(p.body), "<command-message>"):
			n.addSkill(p.body.Text())
			inSkill = true
		case inSkill:
			// A skill's body follows its command.
			inSkill = hasPrefix(opening(p.body), reminderTag)
		default:
			n.addText(p.body.Text())
		}
	}
	if attached && len(n.typed) == 0 && len(n.results) == 0 {
		n.typed = []string{""}
	}
}

func (n *news) addText(said string) {
	said = Unwrap(said)
	start := strings.TrimSpace(said)
	for strings.HasPrefix(start, reminderTag) {
		reminder, rest, _ := strings.Cut(start[len(reminderTag):], reminderEnd)
		n.addReminder(strings.TrimSpace(reminder))
		start = strings.TrimSpace(rest)
		said = start
	}
	switch {
	case start == "" || hasPrefix(start, injectedOpenings...):
	case hasPrefix(start, midTurnOpening, "[SYSTEM NOTIFICATION", "<task-notification>"):
		n.addReminder(start)
	case hasPrefix(start, "[Request interrupted by user"):
		*n = news{interrupted: true}
	case hasPrefix(start, summaryOpenings...):
		*n = news{}
	case hasPrefix(start, "<bash-input>"):
		// The model is about to read a command's output, and nobody has asked it for anything.
		n.notices = append(n.notices, "")
	case hasPrefix(start, "Base directory for this skill:", "Stop hook feedback:"):
	default:
		n.typed = append(n.typed, said)
	}
}

func (n *news) addReminder(reminder string) {
	if words, found := strings.CutPrefix(reminder, midTurnOpening); found {
		words, _, _ = strings.Cut(words, midTurnClosing)
		n.midTurn = append(n.midTurn, strings.TrimSpace(words))
	} else if hasPrefix(reminder, "[SYSTEM NOTIFICATION", "<task-notification>") {
		n.notices = append(n.notices, reminder)
	}
}

// addSkill reads the command with which the user started a skill.
func (n *news) addSkill(command string) {
	name := between(command, "<command-name>", "</command-name>")
	n.skill = strings.TrimPrefix(name, "/")
	n.typed = append(n.typed, strings.TrimSpace(name+" "+between(command, "<command-args>", "</command-args>")))
}

func between(s, opening, closing string) string {
	_, s, _ = strings.Cut(s, opening)
	s, _, _ = strings.Cut(s, closing)
	return strings.TrimSpace(s)
}
