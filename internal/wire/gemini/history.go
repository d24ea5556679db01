package gemini

import (
	"strings"

	"effort/internal/client/habit"
	"effort/internal/wire"
)

type kind uint8

const (
	other kind = iota
	text
	thought
	media
	call
	result
)

// A part is one part of one content.
type part struct {
	kind      kind
	fromModel bool
	// first says that the part opens its content.
	first bool
	// value is the text, the functionCall or the functionResponse.
	value, signature wire.Value
}

func (r *request) scanContent(s *wire.Scanner) {
	first, fromModel := len(r.parts), false
	content := s.Object(func(key []byte) {
		switch string(key) {
		case "role":
			fromModel = strings.EqualFold(s.Value().Text(), "model")
		case "parts":
			oneOrMany(s, func() {
				if p := scanPart(s); len(r.parts) <= maxParts {
					r.parts = append(r.parts, p)
				}
			})
		}
	})
	r.whole = r.whole.Then(wire.Sum(content.Raw))
	for i := first; i < len(r.parts); i++ {
		r.parts[i].fromModel, r.parts[i].first = fromModel, i == first
	}
}

var kinds = map[string]kind{
	"text":         text,
	"functionCall": call, "function_call": call,
	"functionResponse": result, "function_response": result,
	"inlineData": media, "inline_data": media, "fileData": media, "file_data": media,
}

func scanPart(s *wire.Scanner) part {
	var p part
	isThought := false
	s.Object(func(key []byte) {
		switch value := s.Value(); {
		case !value.Present():
		case string(key) == "thought":
			isThought = string(value.Raw) == "true"
		case string(key) == "thoughtSignature" || string(key) == "thought_signature":
			p.signature = value
		case kinds[string(key)] != other:
			p.kind, p.value = kinds[string(key)], value
		}
	})
	if isThought {
		p.kind = thought
	}
	return p
}

// chain finds the replies, and places each by the last two prompts before it. Nothing else in a history is stable:
// a client rewrites its opening, doubles and masks tool results, and compacts all but the latest turns.
func (r *request) chain() {
	var earlier, latest wire.Hash
	inPrompt := false
	for i, p := range r.parts {
		if p.fromModel && r.kindOf(p) == habit.Receipt {
			// No model wrote this.
			continue
		}
		r.history.Add(i, p.fromModel, earlier.Then(latest))
		if p.fromModel {
			inPrompt = false
		} else if p.kind == text && r.kindOf(p) != habit.Injected {
			if !inPrompt {
				earlier, latest = latest, wire.Hash{}
			}
			latest, inPrompt = latest.Then(wire.Sum(p.value.Raw)), true
		}
	}
	r.history.Next, r.history.Marks = earlier.Then(latest), r.marks
	if r.continuation.Present() {
		// The token stands for the reply so far, which the contents do not hold.
		r.history.Replies = append(r.history.Replies, r.history.Next)
	}
}

func (r *request) marks(reply int) []wire.Hash {
	if reply == len(r.history.Spans) {
		return []wire.Hash{wire.Mark(r.continuation)}
	}
	var m marker
	for _, p := range r.parts[r.history.Spans[reply].First:r.history.Spans[reply].End] {
		m.add(p)
	}
	return m.strongest()
}
