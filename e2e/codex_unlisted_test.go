package e2e

import (
	"strings"
	"testing"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

// Codex sends no level to a model that it does not know.
const codexNextModel = "gpt-40.1-astra"

func TestCodexIsRoutedOnAModelThatNobodyLists(t *testing.T) {
	t.Parallel()
	for name, sockets := range map[string]bool{"HTTP": false, "WebSocket": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := harness.New(t, standin.WithModel(codexNextModel, "gpt-6.3-astra"))
			if sockets {
				w.Provider.AcceptSockets()
			}
			engine := w.Codex().Routed("--mode", "enforce").With("model=" + codexNextModel).AppServer()
			for _, prompt := range []string{codexChore, codexHard, "effort route xhigh", codexChore} {
				engine.Ask(prompt)
			}
			result := engine.Close().OK()
			assertCodexTold(t, result, "your usual level is low", "ran at low", "ran at "+assertCodexRanOnItsDefaults(t, w), "ran at xhigh")
			if first := w.Provider.Requests().Of(standin.Main)[0]; first.TopLevel == "" && len(first.InBand) == 0 {
				t.Errorf("the usual level was left to the provider's default: %s", first)
			}
			for _, line := range withoutSide(w) {
				if line.Cache == "miss" {
					t.Errorf("the log has a miss: %s", line.JSON)
				}
			}
		})
	}
}

func TestShadowModeAddsNoLevelForCodexUntilARouteIsSet(t *testing.T) {
	t.Parallel()
	w := harness.New(t, standin.WithModel(codexNextModel, "gpt-6.3-astra"))
	engine := w.Codex().Routed("--mode", "shadow").With("model=" + codexNextModel).AppServer()
	for _, prompt := range []string{codexHard, "effort route xhigh", codexChore} {
		engine.Ask(prompt)
	}
	engine.Close().OK()
	w.AssertClean()
	main, log := w.Provider.Requests().Of(standin.Main), withoutSide(w)
	if main[0].TopLevel != "" || len(main[0].InBand) > 0 || log[0].Sent != "" || log[0].Wanted == "" {
		t.Errorf("want a pick and no level sent: %s\n%s", main[0], log[0].JSON)
	}
	if main.Levels()[1] != "xhigh" || main[1].Cache != standin.Hit {
		t.Errorf("want the route's level and a cache hit: %s", main[1])
	}
}

func TestCodexIsGivenAdviceThatItCanFollow(t *testing.T) {
	t.Parallel()
	w := harness.New(t, standin.WithModel("house-model", "gpt-6.3-astra"))
	engine := w.Codex().Routed("--mode", "enforce").With("model=house-model").AppServer()
	for _, prompt := range []string{codexHard, "effort route high", "effort route help", "effort route sonet", "effort route model=gpt-6.1-sol"} {
		engine.Ask(prompt)
	}
	result := engine.Close().OK()
	const why = "because Codex sends house-model no effort level: set model_reasoning_effort"
	assertCodexTold(t, result, "is not routed, "+why, "Your route does nothing, "+why, "effort route clear", "no level or route", "use its own /model")
	if strings.Contains(result.Stdout, "sonnet") || strings.Contains(result.Stdout, "model_switch") {
		t.Errorf("a change of model is offered: %s", result.Stdout)
	}

	codexAt(t, w.Codex(), "house-model", "medium").Ask(codexChore)
	if advised := w.Provider.Requests().Of(standin.Main)[1]; advised.TopLevel != "medium" {
		t.Errorf("with the setting Codex sent %s", advised)
	}
}
