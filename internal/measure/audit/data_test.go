package audit_test

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	"effort/internal/catalog"
	"effort/internal/classify"
	"effort/internal/client/transcript"
	"effort/internal/measure/advice"
	"effort/internal/measure/audit"
	"effort/internal/router/level"
	"effort/internal/testkit/publicdata"
)

// labelled answers with the public turns' model-made labels, so that no change of classifier moves the figures.
type labelled map[string]classify.Probabilities

func opening(prompt string) string {
	prompt = strings.TrimSpace(prompt)
	return prompt[:min(len(prompt), 60)]
}

func (l labelled) Classify(_ context.Context, in classify.Input) (classify.Verdict, error) {
	p, known := l[opening(in.PreviousPrompt)+opening(in.Prompt)]
	if !known {
		p, known = l[opening(in.Prompt)]
	}
	if !known && strings.HasPrefix(in.Prompt, "<") {
		// A notification has no label, and counts as part of the turn before it.
		p, known = l[opening(in.PreviousPrompt)]
	}
	v := verdict(p)
	v.Unfamiliar = !known
	return v, nil
}

func readLabels(t *testing.T) labelled {
	type labelledTurn struct {
		classify.Input
		Label string `json:"label"`
	}
	labels := labelled{}
	certain := map[string]classify.Probabilities{"low": {Low: 1}, "medium": {Medium: 1}, "high": {High: 1}, "xhigh": {XHigh: 1}}
	for _, turn := range publicdata.Rows[labelledTurn](t, "turns.jsonl.xz") {
		labels[opening(turn.Prompt)], labels[opening(turn.PreviousPrompt)+opening(turn.Prompt)] = certain[turn.Label], certain[turn.Label]
	}
	return labels
}

// The wanted figures are from a separate replay of the same conversations, with a parser of its own. It priced them on
// the logged models, and again on Opus 5.5 and gpt-6.2-sol.
func TestSavingsOnThePublicTranscriptsAgreeWithASeparateReplay(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow under the race detector")
	}
	files, err := transcript.List(publicdata.Path(t, "transcripts"))
	if err != nil {
		t.Fatal(err)
	}
	in := input(files)
	in.Settings.Classifier = readLabels(t)
	finish, err := audit.Counted(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	agrees := func(what string, got, want float64) {
		t.Logf("%-52s %5.1f%%, against %4.1f%%", what, got, want)
		if math.Abs(got-want) > 3 {
			t.Errorf("%s is over 3 points off", what)
		}
	}
	newer := map[string]*catalog.Model{
		"anthropic": new(catalog.Builtin().Lookup("claude-opus-5-5", morning)),
		"openai":    new(catalog.Builtin().Lookup("gpt-6.2-sol", morning)),
	}
	for prices, want := range map[string]struct{ windowLow, windowHigh, fromXHigh, hourCache float64 }{
		"logged": {9.5, 16.5, 37, 13},
		"newer":  {7.1, 13.3, 34, 18},
	} {
		with := func(judge bool, change func(client string, r, last *advice.Request)) audit.Audit {
			a, err := finish(func(client string, loop []advice.Request) {
				for i := range loop {
					if model := newer[loop[i].Model.Provider]; prices == "newer" && model != nil && loop[i].Model.Priced() {
						loop[i].Model = model
					}
					change(client, &loop[i], &loop[max(0, i-1)])
				}
			}, judge)
			if err != nil {
				t.Fatal(err)
			}
			return a
		}
		a := with(prices == "newer", func(string, *advice.Request, *advice.Request) {})
		window := action(t, a, advice.ContextWindow).Percent
		agrees(prices+" models, a 200k window, cautious", window.Low, want.windowLow)
		agrees(prices+" models, a 200k window, hopeful", window.High, want.windowHigh)
		if prices == "logged" {
			lost, all := map[string]float64{}, 0.0
			for _, loss := range a.CacheLost {
				lost[loss.Cause], all = loss.Cost, all+loss.Cost
			}
			agrees("logged models, cache lost to pauses", 100*lost[audit.CauseIdle]/a.Totals.Cost, 6.7)
			if share := 100 * lost[audit.CauseOther] / all; share > 10 {
				t.Errorf("%.0f%% of the lost cache's cost is unexplained", share)
			}
		} else {
			// That replay made every change of level free, which holds only on these.
			routing := action(t, a, advice.Routing).Percent
			agrees(prices+" models, routing, cautious", routing.Low, 3.9)
			agrees(prices+" models, routing, hopeful", routing.High, 11.4)
		}

		a = with(false, func(_ string, r, _ *advice.Request) { r.Level = level.XHigh })
		agrees(prices+" models, from xhigh to high, hopeful", action(t, a, advice.Level).Percent.High, want.fromXHigh)
		a = with(false, onTheShortCache)
		agrees(prices+" models, an hour's cache, hopeful", action(t, a, advice.CacheLifetime).Percent.High, want.hourCache)
	}
}

// onTheShortCache leaves Claude Code's bill alone, as it would have been with a lifetime of five minutes.
func onTheShortCache(client string, r, last *advice.Request) {
	if r.LongLived = false; client != "claude" {
		r.Model = &catalog.Model{}
	} else if r.At.Sub(last.At) > 5*time.Minute && r.Lost == 0 {
		// Other conversations keep the system prompt cached.
		r.Lost, r.Expired = int32(0.93*float64(r.Read)), true
		r.Read, r.Written = r.Read-r.Lost, r.Written+r.Lost
	}
}
