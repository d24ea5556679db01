package standin

import (
	"fmt"
	"maps"
	"time"
)

// reply is the whole message, as a request without streaming gets it.
func (c *messagesCall) reply(r *Request) object {
	content, stop := []object{}, "end_turn"
	if c.thinks() {
		const thinking = "Thinking it over."
		content = append(content, object{"type": "thinking", "thinking": thinking, "signature": c.sign(r.ID, thinking)})
	}
	if said := r.replyText(c.thinks()); said != "" {
		content = append(content, object{"type": "text", "text": said})
	}
	for i, call := range r.calls() {
		id := fmt.Sprintf("toolu_%s_%d", r.ID, i)
		content = append(content, object{"type": "tool_use", "id": id, "name": call.Name, "input": call.Input})
		stop = "tool_use"
	}
	reply := object{
		"id": "msg_" + r.ID, "type": "message", "role": "assistant", "model": c.Model,
		"content": content, "stop_reason": stop, "stop_sequence": nil, "usage": c.usage(r.Usage),
	}
	if r.Kind == WarmUp {
		reply["content"], reply["stop_reason"] = []object{}, "max_tokens"
		reply["usage"] = c.usage(Usage{Input: r.Usage.Input, CacheWrite: r.Usage.CacheWrite, CacheRead: r.Usage.CacheRead})
	}
	if c.dropped != nil {
		reply["input_transformations"] = c.dropped
	}
	return reply
}

// usage files all writes under the lifetime of the last breakpoint.
func (c *messagesCall) usage(u Usage) object {
	short, long := u.CacheWrite, 0
	if writes := c.prompt().writes; len(writes) > 0 && writes[len(writes)-1].lifetime == time.Hour {
		short, long = long, short
	}
	return object{
		"input_tokens":                u.Input,
		"cache_creation_input_tokens": u.CacheWrite,
		"cache_read_input_tokens":     u.CacheRead,
		"cache_creation":              object{"ephemeral_5m_input_tokens": short, "ephemeral_1h_input_tokens": long},
		"output_tokens":               u.Output,
		"output_tokens_details":       object{"thinking_tokens": u.Reasoning},
	}
}

// events is the same message as a stream. The closing usage repeats the input counts, as the real one does.
func (c *messagesCall) events(r *Request) []object {
	reply := c.reply(r)
	opening, closing := with(reply["usage"].(object), object{"output_tokens": 1}), reply["usage"].(object)
	delete(opening, "output_tokens_details")
	delete(closing, "cache_creation")

	events := []object{
		{"type": "message_start", "message": with(reply, object{"content": []object{}, "stop_reason": nil, "usage": opening})},
		{"type": "ping"},
	}
	for i, block := range reply["content"].([]object) {
		empty, deltas := splitBlock(block)
		events = append(events, object{"type": "content_block_start", "index": i, "content_block": with(block, empty)})
		for _, delta := range deltas {
			events = append(events, object{"type": "content_block_delta", "index": i, "delta": delta})
		}
		events = append(events, object{"type": "content_block_stop", "index": i})
	}
	return append(events,
		object{"type": "message_delta", "delta": object{"stop_reason": reply["stop_reason"], "stop_sequence": nil}, "usage": closing},
		object{"type": "message_stop"})
}

// splitBlock returns the members that a streamed block starts empty, and the deltas that fill them.
func splitBlock(block object) (empty object, deltas []object) {
	switch block["type"] {
	case "thinking":
		return object{"thinking": "", "signature": ""}, []object{
			{"type": "thinking_delta", "thinking": block["thinking"]},
			{"type": "signature_delta", "signature": block["signature"]},
		}
	case "tool_use":
		return object{"input": object{}}, []object{{"type": "input_json_delta", "partial_json": string(marshal(block["input"]))}}
	default:
		return object{"text": ""}, []object{{"type": "text_delta", "text": block["text"]}}
	}
}

// with returns a copy of o with some members replaced.
func with(o, changes object) object {
	o = maps.Clone(o)
	maps.Copy(o, changes)
	return o
}
