package audit_test

import (
	"strings"
	"testing"

	"effort/internal/audit"
)

func TestEachRequestIsPricedOnItsOwnTier(t *testing.T) {
	standard := run(t, audit.Filter{}, talk("a", "claude-opus-4-8", "high").ask(easyPrompt)).Totals.Cost
	fast := talk("b", "claude-opus-4-8", "high").ask(easyPrompt)
	fast.rows[1] = strings.Replace(fast.rows[1], `"usage":{`, `"usage":{"speed":"fast",`, 1)
	near(t, "the cost", run(t, audit.Filter{}, talk("a", "claude-opus-4-8", "high").ask(easyPrompt), fast).Totals.Cost, 3*standard)
}
