package anthropic

import (
	"cmp"

	"effort/internal/router/step"
	"effort/internal/wire"
)

// readUsage replaces the counts that an event has, since each is a running total.
func readUsage(counts wire.Value, usage *step.Usage) {
	read := func(into *int, keys ...string) {
		if count := counts.Get(keys...); count.Present() {
			*into = max(0, count.Int())
		}
	}
	read(&usage.Input, "input_tokens")
	read(&usage.CacheRead, "cache_read_input_tokens")
	read(&usage.CacheWrite, "cache_creation_input_tokens")
	read(&usage.CacheWriteLong, "cache_creation", "ephemeral_1h_input_tokens")
	read(&usage.Output, "output_tokens")
	read(&usage.Reasoning, "output_tokens_details", "thinking_tokens")
	*usage = usage.OnTier(counts.Get("speed").Text(), usage.Tier, counts.Get("service_tier").Text())
}

// NestedCalls returns the entries of usage.iterations that the totals leave out, given the reply's tier.
func NestedCalls(iterations wire.Value, tier string) (calls []wire.NestedCall) {
	// No reply holds nearly as many, and each becomes a record.
	const mostCalls = 64
	for _, entry := range iterations.Elements() {
		call := wire.NestedCall{Model: entry.Get("model").Text()}
		readUsage(entry, &call.Usage)
		kind := entry.Get("type").Text()
		if kind != "compaction" && kind != "advisor_message" || call.Usage == (step.Usage{}) || len(calls) == mostCalls {
			continue
		}
		if kind == "compaction" {
			call.Usage.Tier = cmp.Or(call.Usage.Tier, tier)
		}
		calls = append(calls, call)
	}
	return calls
}
