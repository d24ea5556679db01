package standin

import "fmt"

func chatMessage(r *Request) (message object, finish string) {
	message = object{"role": "assistant", "content": nil}
	if said := r.replyText(false); said != "" {
		message["content"] = said
	}
	var calls []object
	for i, call := range r.calls() {
		calls = append(calls, object{
			"id": fmt.Sprintf("call_%s_%d", r.ID, i), "type": "function",
			"function": object{"name": call.Name, "arguments": string(marshal(call.Input))},
		})
	}
	if calls == nil {
		return message, "stop"
	}
	return with(message, object{"tool_calls": calls}), "tool_calls"
}

func chatUsage(u Usage) object {
	return object{
		"prompt_tokens": u.Prompt(), "completion_tokens": u.Output, "total_tokens": u.Prompt() + u.Output,
		"prompt_tokens_details":     object{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite},
		"completion_tokens_details": object{"reasoning_tokens": u.Reasoning},
	}
}

func (c *chatCall) envelope(r *Request, kind string, choices ...object) object {
	return object{"id": "chatcmpl-" + r.ID, "object": kind, "created": r.Time.Unix(), "model": c.Model, "choices": append([]object{}, choices...)}
}

// chunks is the reply as a stream, with text a character at a time. Usage comes only if the request asks for it.
func (c *chatCall) chunks(r *Request) []object {
	const kind = "chat.completion.chunk"
	var chunks []object
	add := func(delta object, finish any) {
		chunks = append(chunks, c.envelope(r, kind, object{"index": 0, "delta": delta, "finish_reason": finish}))
	}
	message, finish := chatMessage(r)
	add(object{"role": "assistant", "content": ""}, nil)
	for _, character := range text(message, "content") {
		add(object{"content": string(character)}, nil)
	}
	calls, _ := message["tool_calls"].([]object)
	for i, call := range calls {
		function := call["function"].(object)
		add(object{"tool_calls": []object{with(call, object{"index": i, "function": with(function, object{"arguments": ""})})}}, nil)
		add(object{"tool_calls": []object{{"index": i, "function": object{"arguments": function["arguments"]}}}}, nil)
	}
	add(object{}, finish)
	if c.StreamOptions["include_usage"] == true {
		chunks = append(chunks, with(c.envelope(r, kind), object{"usage": chatUsage(r.Usage)}))
	}
	return chunks
}
