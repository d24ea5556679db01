package proxy

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"effort/internal/router/step"
	"effort/internal/store"
)

func TestUsageAsEachHostReportsIt(t *testing.T) {
	const messages = `{"model":"claude-sonnet-4-6","messages":[{"role":"user","content":"low one"}]}`
	type billed struct {
		model string
		usage step.Usage
	}
	own := func(u step.Usage) []billed { return []billed{{"claude-sonnet-4-6", u}} }
	var reply string
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(reply)) }))
	defer host.Close()
	r := newRig(t, Options{})
	r.restart("upstream=host=" + host.URL)
	for _, c := range []struct {
		path, reply string
		want        []billed
	}{
		{"chat/completions", `{"service_tier":"default","usage":{"prompt_tokens":50,"prompt_cache_hit_tokens":48}}`, own(step.Usage{Input: 2, CacheRead: 48})},
		{"chat/completions", `{"service_tier":"flex","usage":{"prompt_tokens":50,"cached_tokens":48}}`, own(step.Usage{Input: 2, CacheRead: 48, Tier: "flex"})},
		{"chat/completions", `data: {"timings":{"cache_n":48,"prompt_n":2,"predicted_n":5}}` + "\n\n", own(step.Usage{Input: 2, CacheRead: 48, Output: 5})},
		{"responses", `{"output":[],"service_tier":"priority","usage":{"input_tokens":5}}`, own(step.Usage{Input: 5, Tier: "priority"})},
		{"responses", `{"output":[],"service_tier":"priority"}`, own(step.Usage{})},
		{"messages", `[{"type":"message_start","message":{"usage":{"input_tokens":5,"service_tier":"batch"}}},{"type":"message_delta","usage":{"output_tokens":7}}]`,
			own(step.Usage{Input: 5, Output: 7, Tier: "batch"})},
		{"messages", `{"type":"message","usage":{"input_tokens":5,"speed":"fast","service_tier":"standard","iterations":[` +
			`{"type":"compaction","input_tokens":900},{"type":"advisor_message","model":"claude-opus-4-7","output_tokens":30},{"type":"message","input_tokens":5}]}}`,
			append(own(step.Usage{Input: 5, Tier: "fast"}), billed{"claude-sonnet-4-6", step.Usage{Input: 900, Tier: "fast"}}, billed{"claude-opus-4-7", step.Usage{Output: 30}})},
	} {
		reply = c.reply
		r.post("/upstream/host/v1/"+c.path, messages)
		got := map[billed]bool{}
		for rec, err := range r.app.Store.Records(t.Context(), store.Filter{Last: len(c.want)}) {
			r.must(err)
			got[billed{rec.Model, rec.Usage}] = true
		}
		for _, want := range c.want {
			if !got[want] {
				t.Errorf("%s was logged as %v, without %v", c.reply, got, want)
			}
		}
	}
}
