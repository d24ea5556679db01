package standin

import (
	"fmt"
	"strings"
)

// geminiParts is the reply in the pieces in which it is streamed. The last text, or the first call, is signed.
func geminiParts(r *Request) []object {
	// Clients read a signature as base64, which comes in groups of four.
	signature := r.ID + strings.Repeat("A", 4-len(r.ID)%4)
	var parts []object
	if said := []rune(r.replyText(false)); len(said) > 0 {
		parts = []object{{"text": string(said[:len(said)/2])}, {"text": string(said[len(said)/2:])}}
	}
	signed := len(parts) - 1
	for i, call := range r.calls() {
		if i == 0 {
			signed = len(parts)
		}
		parts = append(parts, object{"functionCall": object{"id": fmt.Sprintf("call_%s_%d", r.ID, i), "name": call.Name, "args": call.Input}})
	}
	parts[signed]["thoughtSignature"] = signature
	return parts
}

func (c *geminiCall) chunks(r *Request) []object {
	chunks := []object{c.chunk(r, []object{{"text": "**Planning**\nOne step at a time.", "thought": true}}, false)}
	parts := geminiParts(r)
	for i := range parts {
		chunks = append(chunks, c.chunk(r, parts[i:i+1], i == len(parts)-1))
	}
	return chunks
}

// chunk is one response object. Only the last has the finish reason and the whole usage.
func (c *geminiCall) chunk(r *Request, parts []object, last bool) object {
	candidate := object{"index": 0, "content": object{"role": "model", "parts": parts}}
	usage := object{"promptTokenCount": r.Usage.Prompt(), "totalTokenCount": r.Usage.Prompt()}
	if last {
		candidate["finishReason"] = "STOP"
		usage = with(usage, object{
			"cachedContentTokenCount": r.Usage.CacheRead, "candidatesTokenCount": r.Usage.Output - r.Usage.Reasoning,
			"thoughtsTokenCount": r.Usage.Reasoning, "totalTokenCount": r.Usage.Prompt() + r.Usage.Output,
		})
	}
	response := object{"candidates": []object{candidate}, "usageMetadata": usage, "modelVersion": c.name, "responseId": r.ID}
	if c.enveloped {
		return object{"response": response, "traceId": r.ID}
	}
	return response
}
