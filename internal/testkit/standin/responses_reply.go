package standin

import (
	"fmt"
	"time"
)

// response is the finished response object. Like the real one, it echoes the top-level effort and not the level in force.
func (c *responsesCall) response(r *Request) object {
	response := object{
		"id": "resp_" + r.ID, "object": "response", "created_at": r.Time.Unix(), "model": c.Model, "status": "completed",
		"reasoning": object{"effort": c.topLevel()}, "output": responseOutput(r), "usage": c.usage(r.Usage),
	}
	if c.compactEndpoint {
		response["object"] = "response.compaction"
	}
	return response
}

func responseOutput(r *Request) []object {
	if r.Kind == WarmUp {
		return []object{}
	}
	if r.Kind == Compaction {
		return []object{{"type": "compaction", "id": "cmp_" + r.ID, "encrypted_content": "compacted_" + r.ID}}
	}
	output := []object{{"type": "reasoning", "id": "rs_" + r.ID, "summary": []any{}, "encrypted_content": "sealed_" + r.ID}}
	if said := r.replyText(true); said != "" {
		output = append(output, object{
			"type": "message", "id": "msg_" + r.ID, "role": "assistant", "status": "completed", "content": []object{outputText(said)},
		})
	}
	for i, call := range r.calls() {
		id := fmt.Sprintf("%s_%d", r.ID, i)
		item := object{"call_id": "call_" + id, "name": call.Name, "status": "completed"}
		if call.Namespace != "" {
			item["namespace"] = call.Namespace
		}
		if call.Code != "" {
			item = with(item, object{"type": "custom_tool_call", "id": "ctc_" + id, "input": call.Code})
		} else {
			item = with(item, object{"type": "function_call", "id": "fc_" + id, "arguments": string(marshal(call.Input))})
		}
		output = append(output, item)
	}
	return output
}

func outputText(s string) object {
	return object{"type": "output_text", "text": s, "annotations": []any{}}
}

func (c *responsesCall) usage(u Usage) object {
	details := object{"cached_tokens": u.CacheRead}
	if !c.model.FreeWrites {
		short, long := u.CacheWrite, 0
		if c.lifetime() > time.Hour {
			short, long = long, short
		}
		details["cache_write_tokens"] = u.CacheWrite
		details["cache_write_tokens_details"] = object{"ttl_30m_tokens": short, "ttl_12h_tokens": long}
	}
	return object{
		"input_tokens": u.Prompt(), "input_tokens_details": details,
		"output_tokens": u.Output, "output_tokens_details": object{"reasoning_tokens": u.Reasoning},
		"total_tokens": u.Prompt() + u.Output,
	}
}

// responseEvents is a response as a stream. WebSocket frames have the same form.
func responseEvents(response object) []object {
	started := with(response, object{"status": "in_progress", "output": []object{}, "usage": nil})
	events := []object{{"type": "response.created", "response": started}}
	for i, item := range response["output"].([]object) {
		empty, deltas := splitItem(item)
		events = append(events, object{"type": "response.output_item.added", "output_index": i, "item": with(item, empty)})
		for _, delta := range deltas {
			events = append(events, with(delta, object{"item_id": item["id"], "output_index": i}))
		}
		events = append(events, object{"type": "response.output_item.done", "output_index": i, "item": item})
	}
	events = append(events, object{"type": "response.completed", "response": response})
	for i, event := range events {
		event["sequence_number"] = i
	}
	return events
}

// splitItem returns the members that a streamed item starts empty, and the events that fill them.
func splitItem(item object) (empty object, deltas []object) {
	switch item["type"] {
	case "message":
		part := item["content"].([]object)[0]
		return object{"content": []object{}}, []object{
			{"type": "response.content_part.added", "content_index": 0, "part": outputText("")},
			{"type": "response.output_text.delta", "content_index": 0, "delta": part["text"]},
			{"type": "response.output_text.done", "content_index": 0, "text": part["text"]},
			{"type": "response.content_part.done", "content_index": 0, "part": part},
		}
	case "function_call":
		return object{"arguments": ""}, []object{
			{"type": "response.function_call_arguments.delta", "delta": item["arguments"]},
			{"type": "response.function_call_arguments.done", "arguments": item["arguments"]},
		}
	default:
		return nil, nil
	}
}
