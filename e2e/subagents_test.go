package e2e

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

const (
	searchTask = "list the files"
	reviewTask = "review the last commit"
)

// assertSubagentsLogged holds both the wire and the log to the levels.
func assertSubagentsLogged(t *testing.T, w *harness.World, want ...string) {
	t.Helper()
	assertSubagentLevels(t, w, want...)
	var logged, reasons []string
	for _, line := range w.Log() {
		if gjson.Get(line.JSON, "loop").Str == "subagent" {
			logged, reasons = append(logged, line.Sent), append(reasons, gjson.Get(line.JSON, "reason").Str)
		}
	}
	if !slices.Equal(logged, want) {
		t.Errorf("the log has %v, want %v; the reasons are %q", logged, want, reasons)
	}
	w.AssertClean()
}

// Each named level equals the session's, which no request can show.
func TestClaudePicksForEachSubagentUnlessItsLevelIsNamed(t *testing.T) {
	t.Parallel()
	for _, via := range []string{"mod", "proxy"} {
		t.Run(via, func(t *testing.T) {
			t.Parallel()
			w := harness.New(t)
			w.WriteFile(".claude/agents/mine.md", "---\r\nname: scout\r\ndescription: Searches\r\neffort: medium\r\n---\r\nSearch.")
			w.Provider.On(claudeChore,
				delegate(searchTask, map[string]any{"subagent_type": "Explore"}),
				delegate(reviewTask, map[string]any{"subagent_type": "general-purpose"}),
				delegate(searchTask+" in docs", map[string]any{"subagent_type": "Explore", "effort": "medium"}),
				delegate(searchTask+" in src", map[string]any{"subagent_type": "scout"}))
			w.Provider.On(searchTask, standin.Shell("ls"))
			w.Claude().Routed("--mode", "enforce", "--goal", "save", "--via", via).Ask(claudeChore)
			assertSubagentsLogged(t, w, "low", "low", "medium", "medium", "medium", "medium", "medium")
		})
	}
}

func TestClaudeMovesAnEasySubagentToACheaperModelUnlessOneIsNamed(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.WriteFile(".claude/agents/scout.md", "---\nname: scout\ndescription: Searches\nmodel: opus\n---\nSearch.")
	w.Provider.On(claudeChore,
		delegate(searchTask, map[string]any{"subagent_type": "Explore"}),
		delegate(searchTask, map[string]any{"subagent_type": "Explore", "model": "opus"}),
		delegate(searchTask, map[string]any{"subagent_type": "scout"}))
	w.Provider.On(searchTask, standin.Shell("ls"))
	w.Claude().Routed("--mode", "enforce", "--subagents", "models").Ask(claudeChore)

	var sent, logged []string
	for _, r := range w.Provider.Requests().Of(standin.Subagent) {
		sent = append(sent, r.Model)
	}
	for _, line := range w.Log() {
		if gjson.Get(line.JSON, "loop").Str == "subagent" {
			logged = append(logged, gjson.Get(line.JSON, "model").Str)
		}
	}
	const own, cheaper = "claude-opus-5-6", "claude-sonnet-5-6"
	if want := []string{cheaper, cheaper, own, own, own, own}; !slices.Equal(sent, want) || !slices.Equal(logged, want) {
		t.Errorf("sent to %v and logged %v, want %v", sent, logged, want)
	}
	assertSubagentsLogged(t, w, slices.Repeat([]string{"low"}, 6)...)
}

func TestCodexPicksForASubagentByItsTitleUnlessItsLevelIsNamed(t *testing.T) {
	t.Parallel()
	overBothTransports(t, func(t *testing.T, w *harness.World) {
		spawn := func(name, fork string, more map[string]any) standin.Reply {
			more["task_name"], more["message"], more["fork_turns"] = name, "hidden", fork
			return standin.Reply{Calls: []standin.Call{
				{Name: "spawn_agent", Namespace: "collaboration", Input: more},
				{Name: "wait_agent", Namespace: "collaboration", Input: map[string]any{"timeout_ms": 60000}},
			}}
		}
		codex := w.Codex()
		w.WriteFile(filepath.Join(codex.Home, "agents/scout.toml"),
			"name = \"scout\"\ndescription = \"Searches\"\nmodel_reasoning_effort = \"high\"\ndeveloper_instructions = \"Search.\"\n")
		w.Provider.On(codexChore,
			spawn("list_files", "none", map[string]any{"agent_type": "explorer"}),
			spawn("list_the_files", "all", map[string]any{}),
			spawn("review_commit", "none", map[string]any{}),
			spawn("list_all_files", "none", map[string]any{"reasoning_effort": "high"}),
			spawn("list_my_files", "none", map[string]any{"agent_type": "scout"}))
		codexAt(t, codex, "gpt-6.1-sol", "high").Ask(codexChore)
		assertSubagentsLogged(t, w, "low", "low", "high", "high", "high")
	})
}

func TestGeminiPicksForEachSubagent(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Provider.On(codexChore, standin.Delegate(searchTask), standin.Delegate("rename notes.txt to todo.txt"))
	for _, task := range []string{searchTask, "rename notes.txt"} {
		w.Provider.On(task, standin.Tool("complete_task", map[string]any{"result": map[string]any{"response": "done"}}))
	}
	w.Gemini().Started("--mode", "enforce").Ask(codexChore)
	assertSubagentsLogged(t, w, "low", "medium")
}

func TestOpencodePicksForEachSubagent(t *testing.T) {
	t.Parallel()
	for version, client := range map[string]func(*harness.World) harness.Agent{"1": (*harness.World).Opencode, "2": (*harness.World).Opencode2} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			w := harness.New(t)
			w.WriteFile("opencode.json", `{"agent": {"build": {"model": "anthropic/claude-opus-5-5", "variant": "high"}}}`)
			w.Provider.On(codexChore, standin.Delegate(searchTask), standin.Delegate("rename notes.txt to todo.txt"))
			opencode := client(w)
			if version == "1" {
				opencode.Routed("--mode", "enforce").Ask(codexChore, "--title", "chore")
			} else {
				// A subagent inherits its session's model, and a headless session has one only after --model.
				opencode.Routed("--mode", "off").Ask("hello", "--title", "chore", "--model", "anthropic/claude-opus-5-5#high")
				opencode.Routed("--mode", "enforce").Resume(codexChore)
			}
			assertSubagentsLogged(t, w, "low", "medium")
		})
	}
}
