package e2e

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

const judgeModel = "claude-haiku-5-5"

// judgedByHaiku has the stand-in's smallest model give the replies, in order.
func judgedByHaiku(t *testing.T, replies ...standin.Reply) *harness.World {
	t.Helper()
	t.Parallel()
	w, left := harness.New(t), make(chan standin.Reply, len(replies))
	for _, reply := range replies {
		left <- reply
	}
	close(left)
	w.Setenv("EFFORT_CLASSIFIER", "model")
	w.Setenv("EFFORT_CLASSIFIER_TIMEOUT", "8s")
	w.Setenv("EFFORT_CEILING", "xhigh")
	w.Provider.Handle(func(r *standin.Request) (standin.Reply, bool) {
		if !isForJudge(r) {
			return standin.Reply{}, false
		}
		return <-left, true
	})
	return w
}

func isForJudge(r *standin.Request) bool {
	return r.Model == judgeModel && strings.Contains(r.Get("system").Raw, "You rate one turn")
}

func TestClaudeAsksItsOwnSmallModelForTheLevel(t *testing.T) {
	w := judgedByHaiku(t, standin.Say("xhigh"), standin.Say("Low."), standin.Error(400, "no"))
	claude := w.Claude().Routed("--mode", "enforce")
	claude.Ask("commit this, the password is DB_PASSWORD=hunter2hunter2")
	claude.Resume("find the deadlock in the scheduler")
	if told := claude.Resume("commit this").Stderr; !strings.Contains(told, "the embedded classifier picks") {
		t.Errorf("the failure was not said:\n%s", told)
	}

	turns := w.Provider.Requests().Of(standin.Main).Where(func(r *standin.Request) bool { return !isForJudge(r) })
	if got := strings.Join(turns.Levels(), " "); got != "xhigh low low" || len(turns.Misses()) > 0 {
		t.Errorf("the turns ran at %s, want xhigh low low with the cache kept", got)
	}
	asked := w.Provider.Requests().Where(isForJudge)
	if len(asked) != 3 {
		t.Fatalf("the model was asked %d times, want once a turn", len(asked))
	}
	second := asked[1].Get("messages").Raw
	if !strings.Contains(second, "commit this") || strings.Contains(second, "hunter2") || asked[1].Header.Get("X-Api-Key") != harness.AnthropicKey {
		t.Errorf("want the last prompt redacted, on the client's own key; got %s", second)
	}
	log := w.Log()
	if len(log) != 3 {
		t.Fatalf("the log has %d lines, want the turns alone: %v", len(log), log)
	}
	for i, want := range []string{"model " + judgeModel, "model " + judgeModel, "embedded http 400"} {
		line := gjson.Parse(log[i].JSON)
		if got := line.Get("classifier").Str + " " + line.Get("call.model").Str + line.Get("judging.failure.brief").Str; got != want {
			t.Errorf("turn %d was judged by %q, want %q", i+1, got, want)
		}
	}
	spent := gjson.Get(log[0].JSON, "call.cost").Num + gjson.Get(log[1].JSON, "call.cost").Num
	if reported := gjson.Get(w.Effort("report", "--json").OK().Stdout, "classifier.cost").Num; spent == 0 || reported < spent*0.999 || reported > spent*1.001 {
		t.Errorf("the report counts $%v for the classifier, and the log $%v", reported, spent)
	}
	assertHolds(t, w.Effort("status").Stdout, "haiku through Claude Code", "http 400")
}

// The installed plugin starts effort itself, and in shadow mode the answer comes after the request has left.
func TestClaudesInstalledPluginLogsItsModelsPickInShadowMode(t *testing.T) {
	w := judgedByHaiku(t, standin.Say("xhigh"))
	claude := w.Claude()
	w.Effort("install", "claude").OK()
	configure(w, "mode = \"shadow\"\n")
	editor := claude.Editor()
	editor.Ask("commit this")
	w.Eventually("the model's pick in the log", func() bool {
		log := w.Log()
		return len(log) == 1 && log[0].Sent == "medium" && log[0].Wanted == "xhigh"
	})
	editor.Close()
}
