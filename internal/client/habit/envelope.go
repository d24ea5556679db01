package habit

import "strings"

// An Envelope encloses text that a client adds to the user's message. It is looked for anywhere in a text and in
// every form of history, because gateways join a message's parts and translate between the APIs.
type Envelope struct {
	// Without a Close, the envelope runs to the end of the text.
	Open, Close string
	// Attached says that the user asked for it, as for a file, so it makes a prompt even without words.
	Attached bool
}

// Tags returns the envelopes that run from <name> to </name>.
func Tags(names ...string) (envelopes []Envelope) {
	for _, name := range names {
		envelopes = append(envelopes, Envelope{Open: "<" + name + ">", Close: "</" + name + ">"})
	}
	return envelopes
}

// sharedEnvelopes are used by several clients, some of which have no habits here.
var sharedEnvelopes = Tags("system-reminder", "system_reminder", "environment_details")

// Read tells what a text under the user's name is. Of a Typed one it returns only the user's own words.
func (s Set) Read(form Form, text string) (Kind, string) {
	kind := s.KindOf(form, strings.TrimSpace(text))
	if kind != Typed && kind != Injected && kind != FileName {
		return kind, text
	}
	rest, attached := s.unwrap(text)
	if rest == "" && text != "" && !attached {
		return Injected, ""
	}
	if kind = s.KindOf(form, strings.TrimSpace(rest)); kind != Typed {
		return kind, rest
	}
	return Typed, s.Words(form, Typed, rest)
}

// OwnWords returns what the user wrote in a text that is known to be a prompt.
func (s Set) OwnWords(form Form, prompt string) string {
	rest, _ := s.unwrap(prompt)
	return s.Words(form, Typed, rest)
}

// OwnWords is Set.OwnWords for one client.
func (h *Habits) OwnWords(prompt string) string { return Set{h}.OwnWords(h.Form, prompt) }

// unwrap drops every envelope. A text with none is returned as it is.
func (s Set) unwrap(text string) (rest string, attached bool) {
	rest = text
	drop := func(envelopes []Envelope) {
		for _, e := range envelopes {
			shorter := e.dropFrom(rest)
			rest, attached = shorter, attached || e.Attached && len(shorter) < len(rest)
		}
	}
	for _, h := range s {
		drop(h.Envelopes)
	}
	drop(sharedEnvelopes)
	if len(rest) < len(text) {
		rest = strings.TrimSpace(rest)
	}
	return rest, attached
}

// dropFrom leaves an opening that is never closed, which the user may have typed.
func (e Envelope) dropFrom(text string) string {
	var kept []string
	for {
		before, inside, opened := strings.Cut(text, e.Open)
		if opened && e.Close == "" {
			return before
		}
		_, after, closed := strings.Cut(inside, e.Close)
		if !opened || !closed {
			return strings.Join(append(kept, text), "")
		}
		// The content may hold the closing too, so the last one before the next opening counts.
		untilNext, _, _ := strings.Cut(after, e.Open)
		if last := strings.LastIndex(untilNext, e.Close); last >= 0 {
			after = after[last+len(e.Close):]
		}
		kept, text = append(kept, before), after
	}
}
