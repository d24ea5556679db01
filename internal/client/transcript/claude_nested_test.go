package transcript

import (
	"slices"
	"testing"

	"effort/internal/router/step"
	"effort/internal/wire"
)

func TestClaudeCountsNestedCallsOnceAndKeepsTheTier(t *testing.T) {
	const reply = `{"type":"assistant","requestId":"r","message":{"id":"m","model":"claude-sonnet-4-6","usage":{"input_tokens":10,"speed":"fast",` +
		`"iterations":[{"type":"message","input_tokens":10},{"type":"advisor_message","model":"claude-opus-4-7","input_tokens":41000}]}}}`
	var got []Request
	c := newClaude(sink{yield: func(r Request) { got = append(got, r) }})
	for range 2 {
		outer := split(wire.Parse([]byte(reply)))
		c.read(&row{object: outer, inner: split(outer.get("message"))})
	}
	c.close()
	has := func(loop step.Loop, model string, usage step.Usage) bool {
		return slices.ContainsFunc(got, func(r Request) bool { return r.Step.Loop == loop && r.Step.Model == model && r.Outcome.Usage == usage })
	}
	if len(got) != 2 || !has(step.Main, "claude-sonnet-4-6", step.Usage{Input: 10, Tier: "fast"}) || !has(step.Side, "claude-opus-4-7", step.Usage{Input: 41000}) {
		t.Errorf("got %+v", got)
	}
}
