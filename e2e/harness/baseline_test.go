package harness_test

// These tests run the clients without effort. They show that the stand-in accepts what the real clients send and
// finds their caches intact, so a refusal or a miss in a routed test is ours.

import (
	"slices"
	"strings"
	"testing"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

const (
	checkPrompt  = "run the checks and tell me what fails"
	followPrompt = "thanks, now read the notes again"
	subtask      = "look through the notes"
)

func scriptChecks(w *harness.World) {
	w.Provider.On(checkPrompt, standin.Shell("cat notes.txt"), standin.Shell("echo boom; exit 3"), standin.Say("One check fails."))
	w.Provider.On(followPrompt, standin.Say("They say hello."))
}

// assertChecksRan holds after checkPrompt and followPrompt. failure is how the client words an exit code of 3.
func assertChecksRan(t *testing.T, w *harness.World, failure string) standin.Requests {
	t.Helper()
	w.AssertClean()
	main := w.Provider.Requests().Of(standin.Main)
	if len(main) != 4 {
		t.Fatalf("got %d requests, want 4", len(main))
	}
	assertContains(t, main[1].ToolOutput, "hello from the notes")
	assertContains(t, main[2].ToolOutput, failure)
	if main[3].Prompt != followPrompt {
		t.Errorf("the last prompt is %q, want %q", main[3].Prompt, followPrompt)
	}
	for _, r := range main[1:] {
		if r.Cache != standin.Hit || r.Conversation != main[0].Conversation {
			t.Errorf("want a cache hit in the first conversation: %s", r)
		}
	}
	return main
}

func assertContains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("want %q in:\n%s", want, got)
	}
}

func TestBareClaudeKeepsItsCacheAcrossAResumeAtAnotherLevel(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	scriptChecks(w)
	assertContains(t, w.Claude().Ask(checkPrompt).Stdout, "One check fails.")
	w.Claude().Resume(followPrompt, "--effort", "low")

	assertChecksRan(t, w, "Exit code 3")
	w.AssertLevels("medium", "medium", "medium", "low")
}

func TestBareClaudeLosesItsCacheToATopLevelChange(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Claude().Ask(checkPrompt, "--model", "claude-sonnet-4-6")
	w.Claude().Resume(followPrompt, "--model", "claude-sonnet-4-6", "--effort", "low")

	w.AssertLevels("high", "low")
	if misses := w.Provider.Requests().Misses(); len(misses) != 1 {
		t.Errorf("got %d misses, want 1", len(misses))
	}
}

func TestBareCodexKeepsItsCacheAcrossAResume(t *testing.T) {
	t.Parallel()
	cases := []struct {
		name                    string
		login                   func(*harness.World) harness.Codex
		model                   string
		path, encoding, failure string
	}{
		{"API key", (*harness.World).Codex, "gpt-6.1-sol", "/v1/responses", "", `"exit_code":3`},
		{"classic tools", (*harness.World).Codex, "gpt-5.5", "/v1/responses", "", "Process exited with code 3"},
		{"ChatGPT", (*harness.World).CodexWithChatGPT, "gpt-6.1-sol", "/backend-api/codex/responses", "zstd", `"exit_code":3`},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := harness.New(t)
			scriptChecks(w)
			codex := c.login(w).With("model="+c.model, "model_reasoning_effort=high")
			assertContains(t, codex.Ask(checkPrompt).Stdout, "One check fails.")
			codex.Resume(followPrompt)

			last := assertChecksRan(t, w, c.failure)[3]
			w.AssertLevels("high", "high", "high", "high")
			if encoding := last.Header.Get("Content-Encoding"); last.Path != c.path || encoding != c.encoding {
				t.Errorf("sent to %s as %q, want %s as %q", last.Path, encoding, c.path, c.encoding)
			}
		})
	}
}

func TestBareCodexChangesLevelInBandAndCompacts(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	scriptChecks(w)
	app := w.Codex().AppServer()
	app.AskAt("high", checkPrompt)
	app.AskAt("low", followPrompt)
	if main := assertChecksRan(t, w, `"exit_code":3`); main[3].TopLevel != main[0].TopLevel {
		t.Errorf("the top level moved: %s", main[3])
	}

	app.Compact()
	app.Ask("carry on")
	app.Close().OK()
	w.AssertClean()
	w.AssertLevels("high", "high", "high", "low", "low")
	if last := w.Provider.Requests().Of(standin.Main)[4]; last.Cache != standin.Cold || last.Parent.Kind != standin.Compaction {
		t.Errorf("want a cold request after the compaction: %s", last)
	}
}

func TestBareClientsRunASubagent(t *testing.T) {
	t.Parallel()
	for name, ask := range map[string]func(*harness.World){
		"claude": func(w *harness.World) { w.Claude().Ask(checkPrompt) },
		"codex":  func(w *harness.World) { w.Codex().Ask(checkPrompt) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := harness.New(t)
			w.Provider.On(checkPrompt, standin.Delegate(subtask))
			w.Provider.On(subtask, standin.Shell("cat notes.txt"))
			ask(w)

			w.AssertClean()
			sub := w.Provider.Requests().Of(standin.Subagent)
			if len(sub) != 2 {
				t.Fatalf("got %d subagent requests, want 2", len(sub))
			}
			assertContains(t, sub[1].ToolOutput, "hello from the notes")
		})
	}
}

func TestBareClientsInATerminal(t *testing.T) {
	t.Parallel()
	cases := []struct {
		name    string
		start   func(*harness.World) *harness.Terminal
		failure string
	}{
		{"claude", func(w *harness.World) *harness.Terminal { return w.Claude().Terminal() }, "Exit code 3"},
		{"codex", func(w *harness.World) *harness.Terminal { return w.Codex().Terminal() }, `"exit_code":3`},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := harness.New(t)
			scriptChecks(w)
			terminal := c.start(w)
			terminal.Submit(checkPrompt)
			terminal.WaitFor("One check fails.")
			terminal.Submit(followPrompt)
			terminal.WaitFor("They say hello.")
			terminal.Submit("/exit")
			if code := terminal.Wait(); code != 0 {
				t.Errorf("exit code %d, want 0", code)
			}
			assertChecksRan(t, w, c.failure)
		})
	}
}

func TestBareClaudeAsksOnTheSideAndCompacts(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	scriptChecks(w)
	terminal := w.Claude().Terminal()
	terminal.Submit(checkPrompt)
	terminal.WaitFor("One check fails.")
	terminal.Submit("/btw which one")
	terminal.WaitFor("Done.")
	terminal.Press("Escape")
	terminal.WaitUntil("the side question to close", func(screen string) bool { return !strings.Contains(screen, "Done.") })
	terminal.Submit("/compact")
	terminal.WaitFor("Compacted")
	terminal.Submit(followPrompt)
	terminal.WaitFor("They say hello.")

	w.AssertClean()
	requests := w.Provider.Requests()
	forks := requests.Of(standin.Side).Where(func(r *standin.Request) bool { return r.Cache == standin.Hit })
	if len(forks) != 1 || len(requests.Of(standin.Compaction)) != 1 {
		t.Error("want one side request that reads the history, and one compaction")
	}
	if last := requests[len(requests)-1]; last.Cache != standin.Cold || last.Prompt != followPrompt {
		t.Errorf("want a cold request with the typed prompt: %s", last)
	}
}

func TestAWorldSeesNothingOfTheMachine(t *testing.T) {
	t.Setenv("SOME_REAL_KEY", "secret")
	w := harness.New(t)
	if env := w.Run("env").OK().Stdout; strings.Contains(env, "SOME_REAL_KEY") {
		t.Errorf("the environment leaked:\n%s", env)
	}
	if found := w.Run("sh", "-c", "command -v claude || command -v go"); found.Code == 0 {
		t.Errorf("PATH has %s", found.Stdout)
	}
	w.Run("git", "ls-remote", "https://example.invalid/repo")
	if blocked := w.Blocked(); !slices.Contains(blocked, "example.invalid:443") {
		t.Errorf("the proxy refused %v, want example.invalid:443", blocked)
	}
}
