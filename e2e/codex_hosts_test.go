package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/e2e/harness"
	"effort/internal/router/level"
	"effort/internal/testkit/standin"
)

// assertCodexTold checks that an app-server printed nothing but its protocol, with these texts from hooks in it.
func assertCodexTold(t *testing.T, result harness.Result, texts ...string) {
	t.Helper()
	var told string
	for line := range strings.Lines(result.Stdout) {
		if !gjson.Valid(line) || !gjson.Parse(line).IsObject() {
			t.Errorf("this is no protocol: %q", line)
		}
		if gjson.Get(line, "method").Str == "hook/completed" {
			told += gjson.Get(line, "params.run.entries").Raw
		}
	}
	for _, text := range texts {
		if !strings.Contains(told, text) {
			t.Errorf("no hook said %q: %s", text, told)
		}
	}
}

// assertCodexRanOnItsDefaults checks a chore, a hard bug and a chore under a route, and returns the bug's level.
func assertCodexRanOnItsDefaults(t *testing.T, w *harness.World) (hard string) {
	t.Helper()
	w.AssertClean()
	main := w.Provider.Requests().Of(standin.Main)
	levels := main.Levels()
	if len(levels) != 3 || levels[0] != "low" || level.FromWire(levels[1]) <= level.Low || levels[2] != "xhigh" {
		t.Fatalf("the main loop ran at %v, want low, more, and xhigh", levels)
	}
	if history := string(main[2].History); main[2].Cache != standin.Hit || strings.Contains(history, "effort route") || strings.Contains(history, "ran at") {
		t.Errorf("want a cache hit, and no command or message of ours in the history: %s", main[2])
	}
	audit := w.Effort("audit", "--json").OK().Stdout
	if gjson.Get(audit, "totals.requests").Int() != 3 || gjson.Get(audit, "totals.cost_usd").Float() <= 0 || gjson.Get(audit, "totals.unpriced_requests").Int() > 0 {
		t.Errorf("want three priced requests: %s", audit)
	}
	return levels[1]
}

func TestCodexInATerminalShowsItsLevelsAndTakesARoute(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Provider.AcceptSockets()
	terminal := w.Codex().Routed("--mode", "enforce").Terminal()
	terminal.Submit(codexChore)
	terminal.WaitFor("effort: ran at low")
	terminal.Submit(codexHard)
	terminal.WaitUntil("a second level", func(screen string) bool { return strings.Count(screen, "effort: ran at") == 2 })
	terminal.Submit("effort route xhigh")
	terminal.WaitFor("Route set: xhigh")
	terminal.Submit(codexChore)
	screen := terminal.WaitFor("effort: ran at xhigh (set by your route)")
	terminal.Submit("/exit")
	if code := terminal.Wait(); code != 0 {
		t.Errorf("exit code %d", code)
	}

	if hard := assertCodexRanOnItsDefaults(t, w); !strings.Contains(screen, "effort: ran at "+hard) {
		t.Errorf("the screen does not show %s", hard)
	}
	advice := regexp.MustCompile(`to resume routed: (effort run .*)`).FindStringSubmatch(terminal.Screen())
	if advice == nil {
		t.Fatal("no command to resume was printed")
	}
	resumed := w.Terminal("sh", "-c", advice[1]+" 'and push'")
	resumed.WaitFor("effort: ran at xhigh")
	w.AssertClean()
}

// The editor is imitated: a folder that is named like the extension's, and the command line that it uses.
func TestInstalledCodexIsRoutedInAnEditorAndOutlivesEffort(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	codex := w.Codex()
	codexConfigure(t, codex, fmt.Sprintf("openai_base_url = %q\n", w.Provider.URL+"/v1"))
	w.WriteFile(filepath.Join(codex.Home, "hooks.json"),
		`{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"touch untrusted"},{"type":"command","command":"touch trusted"}]}]}}`)
	bare := codex.AppServer()
	own := bare.Call("hooks/list", map[string]any{}).Get(`data.0.hooks.#(command=="touch trusted")`)
	bare.Close().OK()
	codexConfigure(t, codex, fmt.Sprintf("hooks.state.%q.trusted_hash = %q\n", own.Get("key").Str, own.Get("currentHash").Str))

	// As for many users, the extension's Codex is the only one.
	bundled := filepath.Join(w.Home, ".vscode/extensions/openai.chatgpt-26.1.1/bin/any/codex")
	must(os.MkdirAll(filepath.Dir(bundled), 0o700))
	must(os.Rename(strings.TrimSpace(w.Run("which", "codex").OK().Stdout), bundled))
	settings := filepath.Join(w.Home, map[bool]string{true: "Library/Application Support", false: ".config"}[runtime.GOOS == "darwin"], "Code/User/settings.json")
	const before = "{\n  \"editor.fontSize\": 15\n}\n"
	w.WriteFile(settings, before)
	effort := filepath.Join(w.Home, "it's here", "effort")
	must(os.MkdirAll(filepath.Dir(effort), 0o700))
	w.Run("cp", w.Binary(), effort).OK()
	w.Unsetenv("SHELL")
	w.Run(effort, "install", "codex").OK()
	w.Effort("mode", "enforce").OK()
	editor := codex.From(gjson.Get(w.Run("cat", settings).Stdout, `chatgpt\.cliExecutable`).Str)
	start := func() *harness.AppServer {
		return editor.AppServer("--analytics-default-enabled", "-c", "analytics.enabled=false")
	}
	wrapped := func(prompt string) string {
		return "# Files mentioned by the user:\n\n## notes.md: /docs/notes.md\n\n## My request:\n" + prompt
	}

	engine := start()
	for _, prompt := range []string{codexChore, codexHard, "effort route xhigh", codexChore} {
		engine.Ask(wrapped(prompt))
	}
	result := engine.Close().OK()
	assertCodexTold(t, result, "ran at low", "ran at "+assertCodexRanOnItsDefaults(t, w), "Route set: xhigh", "ran at xhigh")
	if ran := w.Run("sh", "-c", "echo *trusted").Stdout; ran != "trusted\n" {
		t.Errorf("of the user's hooks %q ran, want the trusted one alone", ran)
	}

	// With a mistake in effort's settings, and then with no effort, Codex runs at its own level.
	for _, breakEffort := range []func(){
		func() { w.Setenv("EFFORT_GOAL", "no such goal") },
		func() { w.Unsetenv("EFFORT_GOAL"); must(os.Remove(effort)) },
	} {
		breakEffort()
		engine = start()
		engine.Ask(codexHard)
		assertCodexTold(t, engine.Close().OK())
	}
	if levels := w.Provider.Requests().Of(standin.Main).Levels()[3:]; !slices.Equal(levels, []string{"low", "low"}) {
		t.Errorf("the bare Codex ran at %v", levels)
	}

	w.Effort("uninstall", "codex").OK()
	if _, err := os.Stat(filepath.Join(codex.Home, "effort")); err == nil || w.Run("cat", settings).Stdout != before {
		t.Error("uninstall left a launcher, or did not restore the settings")
	}
}

func TestCodexSaysOnceThatItsRequestsWentPastEffort(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	engine := w.Codex().Routed("--mode", "enforce").AppServer()
	// A host can give each thread settings of its own.
	own := map[string]any{"config": map[string]any{"openai_base_url": w.Provider.URL + "/v1"}}
	engine.Thread = engine.Call("thread/start", own).Get("thread.id").Str
	engine.Ask(codexHard)
	engine.Ask(codexHard)

	if told := engine.Close().OK().Stdout; strings.Count(told, "this conversation is not routed") != 1 {
		t.Errorf("want one notice: %s", told)
	}
	w.AssertLevels("low", "low")
}
