package chat

import (
	"cmp"
	"net/http"

	"effort/internal/router/step"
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
		if usage, timings := event.Get("usage"), event.Get("timings"); usage.Present() || timings.Get("prompt_n").Present() {
			// Some providers put a running total in every chunk.
			reply.Usage, reply.Done = readUsage(usage, timings).OnTier(event.Get("service_tier").Text()), finished
		}
	}
}

// readUsage also takes llama.cpp's timings, which it sends even on a stream that asked for no usage.
func readUsage(usage, timings wire.Value) step.Usage {
	count := func(v wire.Value, keys ...string) int { return max(0, v.Get(keys...).Int()) }
	details := usage.Get("prompt_tokens_details")
	// OpenAI's spelling, then DeepSeek's, Moonshot's and llama.cpp's. A host may send several.
	read := cmp.Or(count(details, "cached_tokens"), count(usage, "prompt_cache_hit_tokens"), count(usage, "cached_tokens"), count(timings, "cache_n"))
	written := count(details, "cache_write_tokens")
	// The API counts cached and written tokens as part of the prompt.
	prompt := cmp.Or(count(usage, "prompt_tokens"), count(timings, "prompt_n")+count(timings, "cache_n"))
	return step.Usage{
		Input:      max(0, prompt-read-written),
		CacheRead:  read,
		CacheWrite: written,
		Output:     cmp.Or(count(usage, "completion_tokens"), count(timings, "predicted_n")),
		Reasoning:  count(usage, "completion_tokens_details", "reasoning_tokens"),
	}
}
