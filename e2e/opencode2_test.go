package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

func TestOpencode2IsRoutedBesideItsService(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Provider.On(codexChore, standin.Shell("cat notes.txt"))
	w.Provider.On(codexHard, standin.Delegate("count the notes"))
	opencode := w.Opencode2()
	w.Unsetenv("OPENAI_API_KEY")
	w.Unsetenv("GOOGLE_GENERATIVE_AI_API_KEY")
	w.WriteFile("opencode.json", fmt.Sprintf(`{"agents": {"build": {"model": "anthropic/claude-opus-5-5#medium"}, "general": {"model": "anthropic/claude-opus-5-5"}},
		"providers": {"anthropic": {"settings": {"baseURL": %q}}}}`, w.Provider.URL+"/v1"))

	opencode.Started("--mode", "enforce").Ask(codexChore)
	// This starts the shared service, which must know nothing of the run that has ended.
	opencode.Ask("what is in the notes?", "--title", "plain")
	first := w.Log()[0].Conversation
	w.Effort("run", "--mode", "enforce", "opencode2", "run", "--session", first, codexHard).OK()

	w.AssertLevels("low", "low", "medium", "high", "high")
	w.AssertClean()
	loops := map[string]int{}
	for _, line := range w.Log() {
		loops[gjson.Get(line.JSON, "loop").Str]++
		if line.Conversation != first || gjson.Get(line.JSON, "agent").Str == first {
			t.Errorf("want one conversation, and a subagent with an id of its own: %s", line.JSON)
		}
	}
	requests := w.Provider.Requests()
	if titles := len(requests.Of(standin.Side)); titles == 0 || loops["side"] != titles || loops["main"] != 4 || loops["subagent"] != 1 {
		t.Errorf("the log has %v, want %d titles, 4 main requests and a subagent's", loops, titles)
	}

	// opencode keeps no message for a title.
	var billed standin.Usage
	kept := append(requests.Of(standin.Main), requests.Of(standin.Subagent)...)
	for _, r := range kept {
		billed.Input, billed.Output = billed.Input+r.Usage.Input, billed.Output+r.Usage.Output
		billed.CacheWrite, billed.CacheRead = billed.CacheWrite+r.Usage.CacheWrite, billed.CacheRead+r.Usage.CacheRead
	}
	want := fmt.Sprintf("[%d,%d,%d,%d,%d]", len(kept), billed.Input, billed.CacheWrite, billed.CacheRead, billed.Output)
	if got := gjson.Get(w.Effort("audit", "--json").OK().Stdout, "totals.[requests,input,cache_write,cache_read,output]").Raw; got != want {
		t.Errorf("the audit has %s, and the provider billed %s", got, want)
	}
}

func TestOpencode2IsRoutedOnOpenAI(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Provider.AcceptSockets()
	scriptFailures(w)
	w.WriteFile("opencode.json", `{"agent": {"build": {"model": "openai/gpt-6-astra", "variant": "medium"}}}`)
	w.Opencode2().Routed("--mode", "enforce").Ask(codexChore, "--title", "chore")

	w.AssertLevels("low", "low", "medium")
	w.AssertClean()
	assertLogEqualsWire(t, w, "cold", "none", "in-band")
}

func TestOpencodeIsRoutedOnTheUsersOwnProvider(t *testing.T) {
	t.Parallel()
	for version, client := range map[string]func(*harness.World) harness.Agent{"1": (*harness.World).Opencode, "2": (*harness.World).Opencode2} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			w := harness.New(t)
			w.WriteFile("opencode.json", fmt.Sprintf(`{"agent": {"build": {"model": "mine/gpt-5.5", "variant": "high"}},
				"provider": {"mine": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": %q, "apiKey": %q},
				"models": {"gpt-5.5": {"reasoning": true, "variants": {"high": {"reasoningEffort": "high"}}}}}}}`, w.Provider.URL+"/v1", harness.OpenAIKey))
			client(w).Started("--mode", "enforce").Ask(codexChore, "--title", "chore")

			w.AssertLevels("medium")
			w.AssertClean()
			if path := w.Provider.Requests()[0].Path; !strings.HasSuffix(path, "/chat/completions") {
				t.Errorf("the request went to %s", path)
			}
		})
	}
}
