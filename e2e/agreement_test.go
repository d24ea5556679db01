package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"effort/e2e/harness"
	"effort/internal/catalog"
	"effort/internal/classify/embedded"
	"effort/internal/client/known"
	"effort/internal/client/transcript"
	"effort/internal/router"
	"effort/internal/router/policy"
	"effort/internal/testkit/standin"
)

func TestTheModTheProxyAndAReplayDecideAlike(t *testing.T) {
	t.Parallel()
	const failing = "rename the flag"
	converse := func(via string) *harness.World {
		w := harness.New(t)
		w.Provider.On(claudeChore,
			standin.Shell("echo one"),
			standin.Shell("cat nope.txt"),
		)
		w.Provider.On(failing, standin.Shell("echo boom; exit 1"), standin.Shell("exit 2"), standin.Shell("exit 3"), standin.Shell("echo fine"))
		claude := w.Claude().Routed("--via", via, "--mode", "enforce")
		claude.Ask(claudeChore)
		claude.Resume(claudeHard)
		claude.Resume(failing)
		w.AssertClean()
		return w
	}
	logged := func(w *harness.World) (decisions []string) {
		for _, line := range w.Log() {
			if field := gjson.Parse(line.JSON).Get; field("loop").Str == "main" {
				decisions = append(decisions, decisionLine(field("kind"), line.Wanted, field("failed_tools").Int(), field("failures").Int(), field("raises").Int()))
			}
		}
		return decisions
	}

	w := converse("mod")
	mod := logged(w)
	if !slices.ContainsFunc(w.Log(), func(line harness.LogLine) bool { return gjson.Get(line.JSON, "raises").Int() > 0 }) {
		t.Errorf("the failing commands raised nothing: %s", mod)
	}
	for path, got := range map[string][]string{"proxy": logged(converse("proxy")), "replay": replayDecisions(t, w)} {
		if !slices.Equal(got, mod) {
			t.Errorf("the mod decided\n%sand the %s\n%s", mod, path, got)
		}
	}
}

func decisionLine(kind, wanted, failedTools, failures, raises any) string {
	return fmt.Sprintf("%v: %v, %v failed tools, %v failures, %v raises\n", kind, wanted, failedTools, failures, raises)
}

// replayDecisions puts the world's transcripts through a router, as the audit does. The audit prints only sums.
func replayDecisions(t *testing.T, w *harness.World) (decisions []string) {
	files, err := transcript.List(w.Home)
	if err != nil {
		t.Fatal(err)
	}
	settings := router.Settings{Policy: policy.Settings{Mode: policy.Enforce, Goal: policy.Balanced, Steps: policy.Raise}, Catalog: catalog.Builtin(), Classifier: embedded.New()}
	replay := &router.Router{Settings: func() router.Settings { return settings }, Store: &router.Memory{}, Now: time.Now}
	usual := gjson.Get(w.Log()[0].JSON, "client_level").Raw
	_, err = transcript.Read(t.Context(), files, transcript.Options{Formats: known.Formats(), EvidenceOnly: true}, func(request transcript.Request) {
		// A routed transcript holds the levels that we sent, and not the client's own.
		if err := request.Step.ClientLevel.UnmarshalText([]byte(gjson.Parse(usual).Str)); err != nil {
			t.Error(err)
		}
		rec := replay.Decide(t.Context(), request.Step).Record
		replay.Finish(t.Context(), rec, request.Outcome)
		decisions = append(decisions, decisionLine(rec.Kind, rec.Wanted, rec.FailedTools, rec.Failures, rec.Raises))
	})
	if err != nil {
		t.Fatal(err)
	}
	return decisions
}
