package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/e2e/harness"
	"effort/internal/client/known"
	"effort/internal/client/transcript"
	"effort/internal/router/step"
	"effort/internal/testkit/standin"
)

// Each real client writes its own log of one turn with a failing command, which is then found and read.
func TestTranscriptsOfRealClients(t *testing.T) {
	const prompt = "run the failing check"
	for client, ask := range map[string]func(*harness.World){
		"claude": func(w *harness.World) { w.Claude().Routed().Ask(prompt) },
		"codex":  func(w *harness.World) { w.Codex().Routed().With("model=gpt-5.5").Ask(prompt) },
		"pi":     func(w *harness.World) { w.Pi().Routed().Ask(prompt, "--model", "anthropic/claude-opus-5-5") },
		"gemini": func(w *harness.World) { w.Gemini().Routed().Ask(prompt, "-m", "flash") },
		"opencode": func(w *harness.World) {
			w.Setenv("ANTHROPIC_BASE_URL", w.Provider.URL+"/v1")
			w.Opencode().Ask(prompt, "-m", "anthropic/claude-opus-5-5", "--title", "t")
		},
	} {
		t.Run(client, func(t *testing.T) {
			w := harness.New(t)
			w.Provider.On(prompt, standin.Shell("echo boom; exit 1"), standin.Say("It fails."))
			ask(w)

			files, err := transcript.List(w.Home)
			if err != nil {
				t.Fatal(err)
			}
			var steps []step.Step
			summary, err := transcript.Read(t.Context(), files, transcript.Options{Formats: known.Formats()}, func(r transcript.Request) {
				steps = append(steps, r.Step)
				used := r.Outcome.Usage
				if !slices.ContainsFunc(w.Provider.Requests(), func(sent *standin.Request) bool {
					return sent.Usage.Prompt() == used.Prompt() && sent.Usage.CacheRead == used.CacheRead && sent.Usage.Output == used.Output
				}) {
					t.Errorf("the provider never reported %+v", used)
				}
			})
			if err != nil || summary.SkippedLines > 0 || len(steps) != 2 {
				t.Fatalf("steps %+v, summary %+v, error %v", steps, summary, err)
			}
			// opencode puts quotes around an argument that has spaces.
			if first := steps[0]; first.Client != client || first.Kind != step.Prompt || strings.Trim(first.Text, `"`) != prompt || first.Model == "" || first.Dir != w.Project {
				t.Errorf("the first step is %+v", first)
			}
			if !slices.ContainsFunc(steps[1].Tools, func(tool step.Tool) bool { return tool.Result == step.Failed }) {
				t.Errorf("the second step has no failed tool: %+v", steps[1])
			}

			if found := w.Effort("audit", "--json").OK().Stdout; gjson.Get(found, "totals.requests").Int() != 2 {
				t.Errorf("with no path the audit found %s", found)
			}
		})
	}
}
