// Package dialog reads a list of messages with roles, which Anthropic's Messages and OpenAI's Chat Completions
// have in common.
package dialog

import (
	"effort/internal/client/habit"
	"effort/internal/wire"
)

// Role says who a message is from.
type Role uint8

// System includes OpenAI's developer, and Tool its older function.
const (
	Other Role = iota
	System
	User
	Assistant
	Tool
)

// A Message is one element of the list, scanned and not decoded.
type Message struct {
	wire.Value
	Role    Role
	Content wire.Value
	// Effort is the level that an Anthropic system message states.
	Effort wire.Value
	// Input says that the content holds more than tool results and thinking.
	Input bool

	hash wire.Hash
}

// A Dialog is a request's history.
type Dialog struct {
	Clients  habit.Set
	Messages []Message
	// Thinks says that some message holds signed thinking.
	Thinks bool
	// Breakpoint is the last cache_control among the messages.
	Breakpoint wire.Value

	History wire.History
	whole   wire.Hash
}

// maxMessages keeps a body of tiny messages from taking many times its size in memory.
const maxMessages = 200_000

// Scan reads the list that comes next, and reports whether it is one that can be routed.
func (d *Dialog) Scan(s *wire.Scanner) bool {
	_, d.Messages = wire.List(s, maxMessages, scanMessage, d.message)
	d.chain()
	return len(d.Messages) > 0 && len(d.Messages) <= maxMessages
}

// facts is all that a scan finds in a message.
type facts struct {
	role                        Role
	input, thinks               bool
	content, effort, breakpoint wire.Within
	hash                        wire.Hash
}

func (d *Dialog) message(v wire.Value, f facts) Message {
	if breakpoint := v.At(f.breakpoint); breakpoint.Present() {
		d.Breakpoint = breakpoint
	}
	d.Thinks = d.Thinks || f.thinks
	return Message{Value: v, Role: f.role, Content: v.At(f.content), Effort: v.At(f.effort), Input: f.input, hash: f.hash}
}

// contentScan gathers what counts at any depth of a message's content.
type contentScan struct {
	thinks     bool
	breakpoint wire.Value
}

func scanMessage(s *wire.Scanner) (wire.Value, facts) {
	var m Message
	var c contentScan
	m.Value = s.Object(func(key []byte) {
		switch string(key) {
		case "role":
			role := s.Value().Bytes()
			m.Role, m.hash = roles[string(role)], m.hash.With(key, role)
		case "content":
			var content wire.Hash
			m.Content, content, m.Input = c.scanContent(s)
			m.hash = m.hash.With(key, content[:])
		case "output_config":
			m.Effort = s.Value().Get("effort")
		case "tool_calls", "tool_call_id", "function_call":
			if value := s.Value(); value.Present() {
				m.hash = m.hash.With(key, value.Raw)
			}
		}
	})
	return m.Value, facts{
		role: m.Role, input: m.Input, thinks: c.thinks, hash: m.hash,
		content: m.Within(m.Content), effort: m.Within(m.Effort), breakpoint: m.Within(c.breakpoint),
	}
}

var roles = map[string]Role{"system": System, "developer": System, "user": User, "assistant": Assistant, "tool": Tool, "function": Tool}

var textBlock = wire.Hash{}.With([]byte("type"), []byte(`"text"`))

// scanContent hashes content without what clients change between requests: cache_control moves, thinking is
// dropped, and a lone text block turns into a bare string.
func (c *contentScan) scanContent(s *wire.Scanner) (content wire.Value, hash wire.Hash, input bool) {
	if s.Peek() == '"' {
		content = s.Value()
		return content, hash.Then(textBlock.With([]byte("text"), content.Raw)), true
	}
	content = s.Array(func() {
		switch blockType, block := c.scanBlock(s); string(blockType) {
		case "thinking", "redacted_thinking":
			c.thinks = true
		case "tool_result":
			hash = hash.Then(block)
		default:
			hash, input = hash.Then(block), true
		}
	})
	if !content.IsArray() {
		hash = hash.With(nil, content.Raw)
	}
	return content, hash, input
}

func (c *contentScan) scanBlock(s *wire.Scanner) (blockType []byte, hash wire.Hash) {
	s.Object(func(key []byte) {
		if string(key) == "content" {
			_, inner, _ := c.scanContent(s)
			hash = hash.With(key, inner[:])
			return
		}
		switch value := s.Value(); {
		case !value.Present():
		case string(key) == "cache_control":
			c.breakpoint = value
		case string(key) == "type":
			blockType = value.Bytes()
			fallthrough
		default:
			hash = hash.With(key, value.Raw)
		}
	})
	return blockType, hash
}

// Resume puts the messages behind a history that only the provider has.
func (d *Dialog) Resume(past wire.Past) {
	d.whole, d.History = past.Hash, wire.History{Unshown: past.Replies}
	d.chain()
}

// chain finds the replies and hashes what comes before each. System messages are left out, because clients
// rewrite them and put their effort in them.
func (d *Dialog) chain() {
	for i, m := range d.Messages {
		if m.Role != System {
			d.History.Add(i, m.Role == Assistant, d.whole)
			d.whole = d.whole.Then(m.hash)
		}
	}
	d.History.End(d.whole)
	d.History.Marks = d.marks
}

func (d *Dialog) marks(reply int) []wire.Hash {
	var marker Marker
	for _, m := range d.Messages[d.History.Spans[reply].First:d.History.Spans[reply].End] {
		for _, p := range m.parts() {
			switch {
			case m.Role != Assistant:
			case p.kind == text:
				marker.AddText(p.body)
				marker.EndText()
			default:
				marker.AddID(p.id)
			}
		}
	}
	return marker.strongest()
}

// HasNewInput reports whether the provider sees more than tool results after the last reply.
func (d *Dialog) HasNewInput() bool {
	input := false
	for _, m := range d.Messages[d.History.Tail():] {
		if m.Role == User {
			input = m.Input
		}
	}
	return input
}
