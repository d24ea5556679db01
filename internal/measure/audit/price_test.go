package audit_test

import (
	"strings"
	"testing"

	"effort/internal/measure/audit"
)

func TestEachRequestIsPricedOnItsOwnTier(t *testing.T) {
	standard := run(t, audit.Filter{}, talk("a", "claude-opus-4-8", "high").ask(easyPrompt)).Totals.Cost
	fast := talk("b", "claude-opus-4-8", "high").ask(easyPrompt)
	fast.rows[1] = strings.Replace(fast.rows[1], `"usage":{`, `"usage":{"speed":"fast",`, 1)
	near(t, "the cost", run(t, audit.Filter{}, talk("a", "claude-opus-4-8", "high").ask(easyPrompt), fast).Totals.Cost, 3*standard)
}

func TestCodexAtItsDefaultLevelIsEstimated(t *testing.T) {
	codex := &conversation{rows: []string{
		`{"timestamp":"2026-12-20T10:00:00Z","type":"session_meta","payload":{"id":"s","cwd":"/src"}}`,
		`{"timestamp":"2026-12-20T10:00:00Z","type":"turn_context","payload":{"model":"gpt-6.3-astra"}}`,
		`{"timestamp":"2026-12-20T10:00:01Z","type":"event_msg","payload":{"type":"user_message","message":"` + hardPrompt + `"}}`,
		`{"timestamp":"2026-12-20T10:00:09Z","type":"event_msg","payload":{"type":"token_count","info":{` +
			`"total_token_usage":{"input_tokens":9000,"output_tokens":100,"total_tokens":9100},` +
			`"last_token_usage":{"input_tokens":9000,"output_tokens":100,"total_tokens":9100}}}}`,
	}}
	a := run(t, audit.Filter{}, codex)
	if cost := estimate(t, a, "fixed high").Cost; a.Levels[0].Name != "low (assumed)" || cost == nil || cost.Low <= 0 {
		t.Errorf("ran at %q, and high would cost %v", a.Levels[0].Name, cost)
	}
}
