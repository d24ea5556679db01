package dialog

import (
	"strings"

	"effort/internal/wire"
)

type partKind uint8

const (
	media partKind = iota
	text
	thinking
	call
	result
)

// A part is a content block, or what Chat Completions has in place of one.
type part struct {
	kind partKind
	// id is a call's id, also in its result, or the signature of thinking.
	id   wire.Value
	name string
	// body is the text, a call's arguments or a result's content.
	body wire.Value
	// isError is a result's flag, which may be absent.
	isError wire.Value
}

// parts scans the message again, so it is for the few messages that a decision reads.
func (m Message) parts() []part {
	if m.Role == Tool {
		return []part{{kind: result, id: m.Get("tool_call_id"), body: m.Content}}
	}
	parts := partsOf(m.Content)
	if m.Role == Assistant {
		for _, c := range m.Get("tool_calls").Elements() {
			function := c.Get("function")
			parts = append(parts, part{kind: call, id: c.Get("id"), name: function.Get("name").Text(), body: function.Get("arguments")})
		}
	}
	return parts
}

func partsOf(content wire.Value) []part {
	if content.IsString() {
		return []part{{kind: text, body: content}}
	}
	var parts []part
	s := wire.NewScanner(content.Raw)
	s.Array(func() { parts = append(parts, scanPart(s)) })
	return parts
}

func scanPart(s *wire.Scanner) part {
	var p part
	s.Object(func(key []byte) {
		switch value := s.Value(); string(key) {
		case "type":
			p.kind = partKinds[string(value.Bytes())]
		case "id", "tool_use_id", "signature", "data":
			p.id = value
		case "name":
			p.name = value.Text()
		case "text", "input", "content":
			p.body = value
		case "is_error":
			p.isError = value
		}
	})
	return p
}

var partKinds = map[string]partKind{
	"text": text, "input_text": text, "thinking": thinking, "redacted_thinking": thinking, "tool_use": call, "tool_result": result,
}

// textOf joins the text of some content. A long text keeps about limit bytes from each end.
func textOf(content wire.Value, limit int) string {
	var texts []string
	for _, p := range partsOf(content) {
		if p.kind == text && p.body.IsString() {
			texts = append(texts, p.body.Ends(limit))
		}
	}
	return strings.Join(texts, "\n")
}
