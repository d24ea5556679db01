package chat

import (
	"net/http"

	"effort/internal/step"
	"effort/internal/wire"
	"effort/internal/wire/dialog"
)

// maxChoices bounds the answers that are followed when a request asks for several.
const maxChoices = 16

// Watch implements wire.Dialect. A stream reports usage only if the client asked for it, in a last chunk.
func (Dialect) Watch(_ http.Header, reply *wire.Reply) func(wire.Value) {
	var markers [maxChoices]dialog.Marker
	finished := false
	return func(event wire.Value) {
		for _, choice := range event.Get("choices").Elements() {
			marker := &markers[min(max(0, choice.Get("index").Int()), maxChoices-1)]
			message := choice.Get("delta")
			whole := !message.Present()
			if whole {
				message = choice.Get("message")
			}
			marker.AddText(message.Get("content"))
			for _, call := range message.Get("tool_calls").Elements() {
				marker.AddID(call.Get("id"))
				marker.Note(reply)
			}
			if whole || choice.Get("finish_reason").Text() != "" {
				marker.Note(reply, marker.End()...)
				finished = true
			}
		}
		if usage := event.Get("usage"); usage.Present() {
			// Some providers put a running total in every chunk.
			reply.Usage, reply.Done = readUsage(usage), finished
		}
	}
}

func readUsage(usage wire.Value) step.Usage {
	details := usage.Get("prompt_tokens_details")
	read, written := details.Get("cached_tokens").Int(), details.Get("cache_write_tokens").Int()
	return step.Usage{
		// The API counts cached and written tokens as part of the prompt.
		Input:      max(0, usage.Get("prompt_tokens").Int()-read-written),
		CacheRead:  read,
		CacheWrite: written,
		Output:     usage.Get("completion_tokens").Int(),
		Reasoning:  usage.Get("completion_tokens_details", "reasoning_tokens").Int(),
	}
}
