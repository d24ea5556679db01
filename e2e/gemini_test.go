package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

func TestGeminiIsRoutedOverATurnAndAResume(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	scriptFailures(w)
	w.Provider.On(codexHard, standin.Delegate("count the notes"))
	w.Provider.On("count the notes", standin.Tool("complete_task", map[string]any{"result": map[string]any{"response": "one"}}))
	// The stand-in is the user's own base URL here, and no upstream is named.
	gemini := w.Gemini().Started("--mode", "enforce", "--shift-budget", "0", "--verbosity", "1")
	gemini.Ask(codexChore)
	gemini.Resume(codexHard)

	// The raise after two failures leads back up to the usual level, so it is paid for whatever the budget.
	w.AssertLevels("medium", "medium", "medium", "high", "high")
	assertLogEqualsWire(t, w, "cold", "held", "none", "paid", "none")
	requests := w.Provider.Requests()
	for i, r := range requests.Of(standin.Main) {
		if !strings.HasPrefix(r.Get("systemInstruction.parts.1.text").Str, "Answer length") || r.Cache == standin.Miss && i != 3 {
			t.Errorf("the verbosity text or the cache is missing from %s", r)
		}
	}
	var loops []string
	for _, line := range w.Log() {
		loops = append(loops, gjson.Get(line.JSON, "loop").Str)
	}
	if want := []string{"side", "main", "main", "main", "side", "main", "side", "subagent", "main"}; !slices.Equal(loops, want) || len(requests.Refused()) > 0 {
		t.Errorf("the log has the loops %v, want %v with no refusal", loops, want)
	}
	if line := w.Log()[3].JSON; gjson.Get(line, "failures").Int() != 2 || gjson.Get(line, "dir").Str != w.Project {
		t.Errorf("want two failures and the project's folder: %s", line)
	}
	assertNothingHolds(t, w.EffortHome, harness.GeminiKey)
}

func TestHeadlessGeminiIsRoutedWithOnlyAKey(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	gemini := w.Gemini()
	settings := harness.GeminiSettings("")
	w.WriteFile(gemini.Settings, settings)
	w.Unsetenv("GEMINI_CLI_NO_RELAUNCH")
	gemini.Started("--mode", "enforce").Ask(codexChore, "-m", "pro")

	w.AssertLevels("medium")
	w.AssertClean()
	if now, _ := os.ReadFile(gemini.Settings); string(now) != settings {
		t.Errorf("the settings became %s", now)
	}
}

func TestGeminiIsRoutedWithAGoogleLoginAndOnVertex(t *testing.T) {
	t.Parallel()
	for login, c := range map[string]struct{ variable, mode, path, level string }{
		"oauth-personal": {"GOOGLE_CLOUD_ACCESS_TOKEN", "enforce", "/v1internal:streamGenerateContent", "4096"},
		"vertex-ai":      {"GOOGLE_API_KEY", "shadow", "/v1beta1/publishers/google/models/gemini-2.5-pro:streamGenerateContent", "8192"},
	} {
		t.Run(login, func(t *testing.T) {
			t.Parallel()
			w := harness.New(t)
			gemini := w.Gemini()
			w.WriteFile(gemini.Settings, harness.GeminiSettings(login))
			w.Unsetenv("GEMINI_API_KEY")
			w.Setenv(c.variable, harness.GeminiKey)
			// This makes the client take its Google token from the variable.
			w.Setenv("GOOGLE_GENAI_USE_GCA", "true")
			gemini.Routed("--mode", c.mode).Ask(codexChore, "--model", "gemini-2.5-pro")

			w.AssertLevels(c.level)
			w.AssertClean()
			if r, log := w.Provider.Requests().Of(standin.Main)[0], w.Log(); r.Path != c.path || log[0].Wanted != "low" {
				t.Errorf("want %s with low wanted: %s, %s", c.path, r, log[0].JSON)
			}
		})
	}
}
