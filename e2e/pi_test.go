package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

// piAt returns pi with a saved model, such as "openai/gpt-6.2-sol", and a saved level.
func piAt(w *harness.World, model, saved string) harness.Agent {
	pi := w.Pi()
	provider, id, _ := strings.Cut(model, "/")
	w.WriteFile(pi.Settings, fmt.Sprintf(`{"defaultProvider":%q,"defaultModel":%q,"defaultThinkingLevel":%q}`, provider, id, saved))
	return pi
}

// scriptFailures makes the chore's turn run one good command and two that fail.
func scriptFailures(w *harness.World) {
	w.Provider.On(codexChore, standin.Shell("cat notes.txt"), standin.Shell("sh -c 'exit 3'", "sh -c 'exit 4'"), standin.Say("Fixed."))
}

// assertLogEqualsWire compares the main loop's levels, deliveries and usage with what the provider saw.
func assertLogEqualsWire(t *testing.T, w *harness.World, deliveries ...string) {
	t.Helper()
	requests := w.Provider.Requests().Of(standin.Main)
	log := slices.DeleteFunc(w.Log(), func(line harness.LogLine) bool { return gjson.Get(line.JSON, "loop").Str != "main" })
	if len(log) != len(requests) || len(log) != len(deliveries) {
		t.Fatalf("%d requests and %d log lines, want %d of each: %v", len(requests), len(log), len(deliveries), log)
	}
	for i, line := range log {
		r, count := requests[i], func(name string) int { return int(gjson.Get(line.JSON, "usage."+name).Int()) }
		usage := standin.Usage{
			Input: count("input"), CacheWrite: count("cache_write"), CacheRead: count("cache_read"),
			Output: count("output"), Reasoning: count("reasoning"),
		}
		if line.Sent != r.Effective || usage != r.Usage || line.Delivery != deliveries[i] || line.Conversation != log[0].Conversation {
			t.Errorf("want %s with %+v as %s, in one conversation; the log has %s", r.Effective, r.Usage, deliveries[i], line.JSON)
		}
	}
}

func TestPiChangesLevelInBandOverATurnAndAResume(t *testing.T) {
	t.Parallel()
	for model, want := range map[string]struct{ levels, deliveries []string }{
		"openai/gpt-6.2-sol":        {[]string{"low", "low", "medium", "high"}, []string{"cold", "none", "in-band", "in-band"}},
		"anthropic/claude-opus-5-5": {[]string{"low", "low", "low", "high"}, []string{"cold", "none", "held", "in-band"}},
	} {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			w := harness.New(t)
			scriptFailures(w)
			pi := piAt(w, model, "medium")
			saved, _ := os.ReadFile(pi.Settings)
			routed := pi.Routed("--mode", "enforce")
			routed.Ask(codexChore)
			routed.Resume(codexHard)

			w.AssertLevels(want.levels...)
			w.AssertClean()
			assertLogEqualsWire(t, w, want.deliveries...)
			if now, _ := os.ReadFile(pi.Settings); string(now) != string(saved) {
				t.Errorf("the settings became %s", now)
			}
			if last := w.Log()[3]; last.ClientLevel != "medium" {
				t.Errorf("the session did not resume at the user's level: %s", last.JSON)
			}
		})
	}
}

func TestPiKeepsItsLevelInShadowModeAndWhenSetByHand(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	pi := piAt(w, "openai/gpt-6.2-sol", "high")
	pi.Routed().Ask(codexChore)
	pi.Routed("--mode", "enforce").Ask(codexChore, "--thinking", "high")

	w.AssertLevels("high", "high")
	if log := w.Log(); log[0].Wanted != "low" || log[1].Wanted != "high" {
		t.Errorf("want low picked in shadow mode, and then the flag's level: %v", log)
	}
}

func TestPiShowsTheLevelSentAndObeysALevelChosenInItsTerminal(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	terminal := w.Terminal(piAt(w, "anthropic/claude-opus-5-5", "high").Routed("--mode", "enforce", "--goal", "save").Argv()...)
	terminal.WaitFor("effort.ts")
	terminal.Submit(codexChore)
	terminal.WaitFor("effort: low")
	terminal.Press("BTab")
	terminal.WaitFor("xhigh")
	terminal.Submit("push it")
	terminal.WaitFor("effort: xhigh")

	w.AssertLevels("low", "xhigh")
	w.AssertClean()
}

func TestPiGoesOnAtTheLevelInForceWhenEffortStopsAnswering(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Provider.On(codexChore, standin.Shell(`rm "$TMPDIR"/effort-*/0.sock && echo gone`))
	piAt(w, "google/gemini-4-argon", "high").Routed("--mode", "enforce").Ask(codexChore)

	w.AssertLevels("medium", "medium")
	w.AssertClean()
	if output := w.Provider.Requests().Of(standin.Main)[1].ToolOutput; !strings.Contains(output, "gone") || len(w.Log()) != 1 {
		t.Errorf("the second step should not have reached effort; the tool said %s", output)
	}
}
