package dialog

import (
	"bytes"
	"slices"
	"strings"

	"effort/internal/wire"
)

// asksForItself reports whether the messages after the last reply hold a prompt of the client's own.
func (d *Dialog) asksForItself() bool {
	return slices.ContainsFunc(d.Messages[d.History.Tail():], func(m Message) bool {
		return m.Role == User && m.Input && slices.ContainsFunc(m.parts(), func(p part) bool {
			return p.kind == text && d.Clients.IsSidePrompt(p.body.Opening())
		})
	})
}

// directory returns the working directory that the client announces in its system prompt or first messages.
func (d *Dialog) directory(system wire.Value) string {
	// The label is "working directory: " from its rarest letter on, which makes the search quick.
	const label, openingMessages, longestPath = "king directory: ", 3, 4096
	places := []wire.Value{system}
	for _, m := range d.Messages[:min(openingMessages, len(d.Messages))] {
		if m.Role == System || m.Role == User && m.Input {
			places = append(places, m.Content)
		}
	}
	for _, place := range places {
		if !bytes.Contains(place.Raw, []byte(label)) {
			continue
		}
		for _, p := range partsOf(place) {
			if _, rest, found := bytes.Cut(p.body.Raw, []byte(label)); found && p.body.IsString() {
				line, _, _ := strings.Cut(wire.Value{Raw: append([]byte(`"`), rest...)}.Head(longestPath), "\n")
				return strings.TrimSpace(line)
			}
		}
	}
	return ""
}

func (d *Dialog) inPlanMode() bool {
	for _, m := range slices.Backward(d.Messages) {
		if m.Role == Assistant || !m.Input || !m.Content.Mentions("Plan", "from plan") {
			continue
		}
		for _, p := range slices.Backward(m.parts()) {
			if p.kind != text || m.Role != System && !strings.HasPrefix(p.body.Opening(), reminderTag) {
				continue
			}
			for _, h := range d.Clients {
				if on := p.body.Mentions(h.PlanOn...); on || p.body.Mentions(h.PlanOff...) {
					return on
				}
			}
		}
	}
	return false
}
