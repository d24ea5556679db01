package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
	"effort/internal/testkit/standin/judge"
)

// judgedWorld names the stand-in as the classifier. It picks the level that a prompt starts with, else medium.
func judgedWorld(t *testing.T) (*harness.World, *judge.Server) {
	t.Helper()
	t.Parallel()
	w, service := harness.New(t), judge.New(t, judge.Jev)
	w.Setenv("EFFORT_CLASSIFIER", "systemone")
	w.Setenv("EFFORT_CEILING", "xhigh")
	w.Setenv("TYPESAFE_BASE_URL", service.URL)
	w.Setenv("TYPESAFE_API_KEY", judge.Key)
	service.Script(judgeByFirstWord)
	return w, service
}

func judgeByFirstWord(r judge.Request) judge.Reply {
	if word, _, _ := strings.Cut(r.State("prompt").Str, " "); slices.Contains([]string{"low", "high", "xhigh"}, word) {
		return judge.Level(word)
	}
	return judge.Level("medium")
}

func TestClaudeRidesOutAnOutageAndKeepsItsTaskAcrossResumes(t *testing.T) {
	w, service := judgedWorld(t)
	claude := w.Claude().Routed("--mode", "enforce")
	service.Say(judge.Reply{Status: 503})
	if told := claude.Ask("commit this").Stderr; strings.Count(told, "is failing (http 503)") != 1 {
		t.Errorf("the outage should be said once:\n%s", told)
	}
	if status := w.Effort("status").Stdout; !strings.Contains(status, "1 failure in a row") {
		t.Errorf("the status misses the outage:\n%s", status)
	}
	service.Script(judgeByFirstWord)
	claude.Resume("low chore")
	claude.Resume("xhigh puzzle")
	service.Take()
	claude.Resume("continue")

	w.AssertLevels("medium", "low", "xhigh", "xhigh")
	w.AssertClean()
	assertClaudeLog(t, w, "note call.model", "router: http 503", judge.Model, judge.Model, judge.Model)
	ensemble := service.Take()
	if len(ensemble) != 3 || ensemble[0].State("previous_task.prompt").Str != "xhigh puzzle" {
		t.Errorf("after a resume the service got %v", ensemble)
	}
	err := filepath.WalkDir(w.EffortHome, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(judge.Key)) {
			t.Errorf("%s holds the key", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestClaudeJudgesANotificationApartFromItsTask(t *testing.T) {
	w, service := judgedWorld(t)
	claude := w.Claude().Routed("--mode", "enforce")
	service.Script(func(r judge.Request) judge.Reply {
		if strings.HasPrefix(r.State("prompt").Str, "xhigh") {
			return judge.Level("xhigh")
		}
		return judge.Level("low")
	})
	w.Provider.On("xhigh puzzle", standin.Tool("Agent", map[string]any{"description": "look", "prompt": "look around", "run_in_background": true}))
	w.Provider.On("look around", standin.Say("nothing found").After(3*time.Second))
	claude.Ask("xhigh puzzle")
	claude.Resume("continue")
	assertClaudeLog(t, w, "kind sent judging.memory_doubt", "prompt xhigh", "continuation xhigh", "notification low", "prompt xhigh")
}

func TestClaudeJudgesQueuedPrompts(t *testing.T) {
	w, _ := judgedWorld(t)
	working := make(chan struct{})
	w.Provider.On("low chore", standin.Reply{Text: "Done.", Hold: working})
	terminal := w.Claude().Routed("--mode", "enforce").Terminal()
	terminal.Submit("low chore")
	terminal.WaitFor("… at low effort")
	terminal.Submit("low remark")
	terminal.WaitFor("queued")
	terminal.Submit("xhigh worry")
	close(working)
	waitForClosingLines(terminal, "at xhigh effort")
	terminal.Submit("/exit")
	terminal.Wait()

	w.AssertClean()
	log := mainLog(w)
	if last := log[len(log)-1]; last.Sent != "xhigh" || strings.Contains(last.JSON, "memory_doubt") {
		t.Errorf("the queued prompts gave %s", last.JSON)
	}
}

func TestCodexTakesCheckpointsWithinItsSeat(t *testing.T) {
	w, service := judgedWorld(t)
	service.Script(func(r judge.Request) judge.Reply {
		if r.State("tool_calls").Exists() {
			return judge.Level("low").With("level", "xhigh").With("lease", "5")
		}
		return judge.Level("low").With("level", "medium").With("lease", "1")
	})
	w.Provider.On("port it", standin.Shell("echo $((6*7))"), standin.Shell("echo two"), standin.Shell("exit 3"))
	codex := w.Codex()
	server := w.Serve("--mode", "enforce", "--steps", "checkpoint")
	provider := fmt.Sprintf(`model_providers.seated={name="seated",base_url=%q,requires_openai_auth=true,http_headers={x-effort-seat="worker"}}`, server.URL+"/v1")
	codex.With(provider, "model_provider=seated", "model=gpt-6.2-astra", "model_reasoning_effort=low").Ask("port it")
	server.Stop()

	w.AssertLevels("medium", "xhigh", "xhigh", "xhigh")
	w.AssertClean()
	var readings []judge.Request
	for _, request := range service.Requests() {
		if request.Asks("lease") {
			readings = append(readings, request)
		}
	}
	if len(readings) != 3 {
		t.Fatalf("want a reading at the prompt, at the first result and at the failure, got %v", readings)
	}
	if offered := gjson.Get(readings[1].Body, "questions.level.criteria.@keys").Raw; offered != `["medium","high","xhigh"]` ||
		!strings.Contains(readings[1].State("tool_calls.0.output").Str, "42") || readings[2].State("new_failures").Int() != 1 {
		t.Errorf("the readings were %v", readings)
	}
	if why := w.Effort("why", "--details").OK().Stdout; !strings.Contains(why, "3 readings: 3 met the bar") || !strings.Contains(why, "worker") {
		t.Errorf("effort why printed:\n%s", why)
	}
}

// The SDK rebuilds our request from its parts, and meets the stand-in's answers and refusals.
const sdkScript = `
import { readFileSync } from "node:fs";
import { choice, noul, score, TypeSafeClient } from "@typesafe-ai/sdk";

const { state, questions } = JSON.parse(readFileSync("request.json", "utf8")).body;
const rebuilt = Object.fromEntries(Object.entries(questions).map(([id, q]) => [id, choice(q.instructions, q.criteria)]));
const client = new TypeSafeClient();
const reply = await client.systemOne({ state, questions: rebuilt });
const other = await client.systemOne({ state: "text", questions: { steering: noul("It is so."), risk: score("Rate it.", ["none", "some", "much"]) } });
const refusal = (call) => call.then(() => "accepted", (error) => error.constructor.name);
const tooMany = Object.fromEntries(Array.from({ length: 256 }, (_, i) => ["option" + i, null]));
console.log(
  reply.model, reply.answers.effort.choice, reply.answers.effort.confidence, other.answers.steering.noul, other.answers.risk.score,
  await refusal(new TypeSafeClient({ apiKey: "wrong" }).systemOne({ state, questions: rebuilt })),
  await refusal(client.systemOne({ state, questions: { q: choice("Pick.", tooMany) } })),
  await refusal(client.systemOne({ state: "x".repeat(200000), questions: rebuilt })),
);
`

func TestTheOfficialSDKAgreesWithOurRequestAndTheStandIn(t *testing.T) {
	w, service := judgedWorld(t)
	w.NeedLibrary("@typesafe-ai/sdk@0.7.0")
	w.WriteFile("check.mjs", sdkScript)
	printed := w.Effort("pick", "--dry-run", "high stakes").OK().Stdout
	w.WriteFile("request.json", printed)
	if sent := service.Requests(); len(sent) > 0 || strings.Contains(printed, judge.Key) {
		t.Fatalf("a dry run sent %v and printed %s", sent, printed)
	}
	if picked := w.Effort("pick", "high stakes").OK().Stdout; !strings.HasPrefix(picked, "high: ") {
		t.Errorf("effort pick printed %s", picked)
	}

	want := judge.Model + " high 1 0 1 AuthenticationError UnprocessableEntityError BadRequestError\n"
	if got := w.Run(w.Need("node"), "check.mjs").OK().Stdout; got != want {
		t.Errorf("the SDK saw %q, want %q", got, want)
	}
	ours, theirs := service.Requests()[0].Body, service.Requests()[1].Body
	if ours != gjson.Get(printed, "body").Raw {
		t.Errorf("the dry run printed\n%s, and the request was\n%s", printed, ours)
	}
	for _, path := range []string{"model", "state", "questions", "@keys.#"} {
		if gjson.Get(ours, path).Raw != gjson.Get(theirs, path).Raw {
			t.Errorf("our request's %s differs from the SDK's:\n%s\n%s", path, ours, theirs)
		}
	}
}

func TestTheExampleLoopSendsTheLevelsThatItIsGiven(t *testing.T) {
	w, _ := judgedWorld(t)
	w.Provider.On("low chore", standin.Tool("read_file", map[string]any{"path": "notes.txt"}))
	server := w.Serve("--mode", "enforce")
	w.Setenv("ANTHROPIC_BASE_URL", w.Provider.URL)
	w.Setenv("ANTHROPIC_API_KEY", harness.AnthropicKey)
	printed := w.Run(w.Build("./examples/agentloop"), "-effort", server.URL, "low chore").OK().Stderr
	server.Stop()

	// With no in-band changes, a drop from the example's high goes one level.
	w.AssertLevels("medium", "medium")
	w.AssertClean()
	log := w.Log()
	if len(log) != 2 || log[1].Usage["output"] == 0.0 || gjson.Get(log[1].JSON, "call.evidence.0.path").Str != "notes.txt" {
		t.Errorf("the loop printed %s and logged %v", printed, log)
	}
}
