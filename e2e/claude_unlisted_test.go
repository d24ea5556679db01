package e2e

import (
	"testing"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

func TestClaudeSendsNoMarkersToAModelThatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	const model = "claude-opus-5-40"
	w := harness.New(t, standin.WithModel(model, "claude-opus-5-6"))
	claude := w.Claude().Routed("--mode", "enforce")
	claude.Ask(claudeChore, "--model="+model)
	claude.Resume(claudeHard, "--model="+model)
	claude.Resume(claudeChore, "--model="+model)
	assertClaudeLog(t, w, "sent delivery cache", "medium cold cold", "high paid miss", "high held hit")
}
