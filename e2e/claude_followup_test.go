package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"effort/internal/testkit/standin"
)

func TestClaudeFollowsAFailedCheckUpOnceUnlessTheUserSpeaksFirst(t *testing.T) {
	w, claude := enforcedClaude(t)
	configure(w, "follow_up = true\ncheck = 'echo run >> checks; test -e slow && sleep 60; echo the widget is bent; exit 1'\n")
	write := func(name string) standin.Reply {
		return standin.Tool("Write", map[string]any{"file_path": filepath.Join(w.Project, name), "content": "x"})
	}
	checks := func() int {
		text, _ := os.ReadFile(filepath.Join(w.Project, "checks"))
		return strings.Count(string(text), "run")
	}
	w.Provider.On(claudeChore, write("first"))
	w.Provider.On("the widget is bent", write("second"), standin.Say("Straightened."))
	w.Provider.On("push it", write("slow"))
	w.Provider.On("tag it", standin.Say("Tagged."))
	terminal := claude.Terminal("--allowedTools=Write")

	terminal.Submit(claudeChore)
	terminal.WaitFor("Straightened.")
	terminal.WaitUntil("both turns to end", func(screen string) bool { return len(claudeClosingLine.FindAllString(screen, -1)) == 2 })
	terminal.Submit("push it")
	w.Eventually("the slow check", func() bool { return checks() == 2 })
	terminal.Submit("tag it")
	terminal.WaitFor("Tagged.")
	terminal.Submit("/exit")
	terminal.Wait()

	requests := w.Provider.Requests().Of(standin.Main)
	followUps := requests.Where(func(r *standin.Request) bool { return r.Step == 0 && strings.Contains(r.Prompt, "the widget is bent") })
	if len(followUps) != 1 || checks() != 2 || !slices.Equal(followUps[0].InBand, []string{"low", "medium"}) {
		t.Fatalf("%d checks ran, and the follow-ups are %v", checks(), followUps)
	}
	if got := requests.Levels()[:4]; !slices.Equal(got, []string{"low", "low", "medium", "medium"}) {
		t.Errorf("the turn and its follow-up ran at %v", got)
	}
	w.AssertClean()
}
