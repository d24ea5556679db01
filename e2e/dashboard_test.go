//go:build unix

package e2e

import (
	"regexp"
	"testing"

	"effort/e2e/harness"
	"effort/internal/testkit/browser"
	"effort/internal/testkit/standin"
)

func TestTheDashboardFollowsAndCorrectsRealClients(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	b := browser.New(t)
	w.Claude().Ask("a prompt from before effort")
	ui, address := w.Start(w.Command(w.Binary(), "ui")), regexp.MustCompile(`http://127\.0\.0\.1:\d+/\w+/`)
	w.Eventually("the dashboard's address", func() bool { return address.MatchString(ui.Output()) })
	home := address.FindString(ui.Output())
	b.Open(home)
	b.Shows("main", "Nothing is recorded yet", "Spend by model", "claude-opus")
	b.CheckLooks("real-empty")

	w.Provider.On(claudeChore, delegate(searchTask, map[string]any{"subagent_type": "Explore"}))
	w.Provider.On(searchTask, standin.Shell("ls"))
	claude := w.Claude().Routed("--mode", "enforce")
	claude.Ask(claudeChore)
	b.Shows("#latest", claudeChore, "claude-opus")
	b.Shows("#mode", "enforce mode", "The goal was balanced", "New conversations start in shadow mode")
	b.Follow("a.excerpt")
	b.Shows(".turn", "went out at low", "Explore subagent", "cache kept", "$")

	b.Click(".correct summary")
	b.Click("[value=xhigh]")
	b.Shows(".turn", "You corrected this to xhigh")
	claude.Resume("and push it")
	b.Shows(".turn + .turn", "and push it", "went out at xhigh")
	if levels := w.Provider.Requests().Of(standin.Main).Levels(); levels[len(levels)-1] != "xhigh" {
		t.Errorf("after the correction, the provider saw %v", levels)
	}
	b.CheckLooks("real-conversation")

	const limited = "run the linter"
	w.Provider.SetQuotaUsed(42)
	codex := codexAt(t, w.CodexWithChatGPT(), "gpt-6.1-sol", "high")
	codex.Ask("rename notes.txt to todo.txt")
	w.Provider.Handle(func(*standin.Request) (standin.Reply, bool) { return standin.Error(429, "slow down"), true })
	codex.Run("exec", limited)
	w.Setenv("CLAUDE_CODE_MAX_RETRIES", "1")
	claude.Run("-p", "format the code")
	b.Follow(".brand")
	b.Shows("#latest li", "format the code", "failed")
	b.Shows("#limits", "42% used")
	b.Shows("#by-model", "gpt-6.1-sol", "claude-opus")
	b.CheckLooks("real-overview")

	b.Follow(`#by-model [href*=gpt]`)
	b.Shows("#results", "2 conversations")
	b.Click("[name=q]")
	b.Type("LINTER")
	b.Shows("#results", "1 conversation ", limited, "failed")
	b.Follow("a.excerpt")
	b.Shows(".turn .failed", "HTTP 429")
	b.CheckLooks("real-refused")
	b.AssertClean(home)
}
