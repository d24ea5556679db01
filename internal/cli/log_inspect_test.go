package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"effort/internal/catalog"
	"effort/internal/classify"
	"effort/internal/config"
	"effort/internal/level"
	"effort/internal/policy"
	"effort/internal/record"
	"effort/internal/router"
	"effort/internal/step"
	"effort/internal/store"
)

// Two Codex ids from the same minute, and the short ids that tell them apart.
const (
	threadA, shortA = "019b5700-1111-7000-8000-0000aaaa0001", "aaaa0001"
	threadB, shortB = "019b5700-2222-7000-8000-0000bbbb0002", "bbbb0002"
)

// desk is a user's machine: an empty home, a working directory, and agents that go through the real router.
type desk struct {
	t     *testing.T
	paths config.Paths
	dir   string
	// mode and age are those of the next request.
	mode   policy.Mode
	age    time.Duration
	router *router.Router
	store  *store.Store
}

func newDesk(t *testing.T) *desk {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "EFFORT_") || strings.HasSuffix(name, "_ID") {
			t.Setenv(name, "")
		}
	}
	home := filepath.Join(t.TempDir(), "home")
	d := &desk{t: t, paths: config.PathsIn(home), dir: t.TempDir(), mode: policy.Enforce}
	t.Setenv(config.HomeVariable, home)
	t.Chdir(d.dir)
	return d
}

// byFirstWord picks the level that a prompt starts with.
type byFirstWord struct{}

func (byFirstWord) Classify(_ context.Context, in classify.Input) (classify.Verdict, error) {
	effort := map[string]classify.Probabilities{"low": {Low: 0.9, Medium: 0.1}, "medium": {Medium: 1}, "high": {High: 1}}
	return classify.Verdict{Classifier: "test", Version: "v1", Effort: effort[strings.Fields(in.Prompt)[0]], Threshold: 0.5, Sufficient: 1, Why: "it says so"}, nil
}

func (d *desk) startAgents() {
	if d.store != nil {
		return
	}
	d.store = store.Open(d.paths.Store(), store.Options{Patience: time.Minute})
	d.t.Cleanup(func() { d.store.Close() })
	models := catalog.New(nil)
	d.router = &router.Router{Store: d.store, Now: func() time.Time { return time.Now().Add(-d.age) }, Settings: func() router.Settings {
		return router.Settings{
			Policy: policy.Settings{Mode: d.mode, Goal: policy.Balanced}, ShiftBudget: 0.02, Catalog: models,
			Classifier: byFirstWord{}, Excerpt: func(prompt string) string { return prompt },
		}
	}}
}

func (d *desk) prompt(conversation, text string) step.Step {
	return step.Step{Conversation: conversation, Client: "codex", Dir: d.dir, Kind: step.Prompt, Text: text, Model: "gpt-6.1-sol", ClientLevel: level.Medium}
}

var (
	cachedReply   = step.Outcome{Status: 200, CacheSeconds: 3600, Usage: step.Usage{Input: 100, CacheRead: 50_000, Output: 300, Reasoning: 120}}
	uncachedReply = step.Outcome{Status: 200, CacheSeconds: 3600, Usage: step.Usage{Input: 50_100, Output: 300}}
)

func (d *desk) send(st step.Step, outcome step.Outcome) record.Record {
	d.t.Helper()
	d.startAgents()
	rec := d.router.Finish(d.t.Context(), d.router.Decide(d.t.Context(), st).Record, outcome)
	if err := d.store.Flush(d.t.Context()); err != nil {
		d.t.Fatal(err)
	}
	return rec
}

func (d *desk) say(conversation, text string) record.Record {
	d.t.Helper()
	return d.send(d.prompt(conversation, text), cachedReply)
}

// screen is what a command printed, on both streams.
type screen struct {
	t    *testing.T
	text string
}

func (d *desk) exits(code int, args ...string) screen {
	d.t.Helper()
	var out bytes.Buffer
	if got := Execute(d.t.Context(), args, strings.NewReader(""), &out, &out); got != code {
		d.t.Fatalf("effort %q exited with %d, want %d:\n%s", args, got, code, &out)
	}
	d.t.Logf("effort %s\n%s", strings.Join(args, " "), &out)
	return screen{d.t, out.String()}
}

func (d *desk) effort(args ...string) screen {
	d.t.Helper()
	return d.exits(0, args...)
}

func (s screen) has(pieces ...string) screen {
	s.t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(s.text, piece) {
			s.t.Errorf("the output lacks %q", piece)
		}
	}
	return s
}

func (s screen) lacks(pieces ...string) {
	s.t.Helper()
	for _, piece := range pieces {
		if strings.Contains(s.text, piece) {
			s.t.Errorf("the output has %q", piece)
		}
	}
}

func (s screen) records() (records []record.Record) {
	s.t.Helper()
	for line := range strings.Lines(s.text) {
		var rec record.Record
		if err := json.Unmarshal([]byte(line), &rec); err != nil {
			s.t.Fatalf("%q: %v", line, err)
		}
		records = append(records, rec)
	}
	return records
}

func TestLookingAtAFreshMachineCreatesNothing(t *testing.T) {
	d := newDesk(t)
	for _, verb := range []string{"log", "why", "status"} {
		d.effort(verb).has("effort run claude")
	}
	d.exits(exitFailure, "wrong", "high").has("effort run claude")
	d.effort("mode").has("shadow (from the default)")
	for _, verb := range []string{"why", "status", "mode"} {
		if !json.Valid([]byte(d.effort(verb, "--json").text)) {
			t.Errorf("%s --json is not JSON", verb)
		}
	}
	if out := d.effort("log", "--json").text; out != "" {
		t.Errorf("an empty log printed %q", out)
	}
	if _, err := os.Stat(d.paths.Data); err == nil {
		t.Error("the data folder was created")
	}
}

func TestADamagedStoreIsNamedByEveryVerb(t *testing.T) {
	d := newDesk(t)
	d.effort("mode", "off")
	if err := os.WriteFile(d.paths.Store(), bytes.Repeat([]byte("junk"), 2000), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"log"}, {"log", "--json"}, {"why"}, {"watch"}, {"status"}, {"wrong", "low"}} {
		d.exits(exitFailure, args...).has(d.paths.Store()+" is damaged", "aside").lacks("No requests")
	}
	d.effort("mode", "shadow").has("Saved shadow", "is damaged")
}

func TestStoredTextCannotSteerTheTerminal(t *testing.T) {
	d := newDesk(t)
	const steering = "\x1b[2J\u009b\u202e\u2066\x07\x7f\r"
	st := d.prompt("id"+steering+"x", "low "+steering)
	st.Client, st.Dir, st.Model, st.Account = "client"+steering, "/dir"+steering, "model"+steering, "account"+steering
	reply := cachedReply
	reply.RateLimits = []step.RateLimit{{Window: steering, UsedPercent: 5}}
	d.send(st, reply)
	for _, args := range [][]string{{"log"}, {"why"}, {"status"}, {"mode"}, {"mode", "off", "-c", "id"}, {"wrong", "low"}} {
		for _, form := range [][]string{args, append(args, "--json")} {
			d.effort(form...).has("client").lacks("\x1b", "\u009b", "\u202e", "\u2066", "\x07", "\x7f", "\r")
		}
	}
	if got := d.effort("log", "--json").records()[0].Prompt; got != st.Text {
		t.Errorf("JSON changed the prompt to %q", got)
	}
}

func TestAConversationIsFoundByAnyUniqueEnd(t *testing.T) {
	d := newDesk(t)
	d.say(threadA, "low first")
	d.say(threadB, "high second")
	for _, id := range []string{threadA, shortA, strings.ToUpper(shortA), "019b5700-1", " " + shortA + "\n"} {
		d.effort("why", "-c", id).has("low first")
	}
	d.exits(exitFailure, "why", "-c", "019b5700").has("fits 2 conversations", shortA, shortB)
	for _, id := range []string{"nothing", ""} {
		d.exits(exitFailure, "mode", "off", "-c", id).has("no conversation has the id", "effort status")
	}
}

func TestTheDefaultConversationIsTheNearest(t *testing.T) {
	d := newDesk(t)
	for _, name := range []string{".git", "sub"} {
		if err := os.Mkdir(name, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	repository := d.dir
	d.say(threadA, "low here")
	d.dir = "/elsewhere"
	d.say(threadB, "low around")
	d.say("latest", "low latest")
	title := d.prompt("title", "low title")
	title.Loop, title.Dir = step.Side, repository
	d.send(title, cachedReply)

	d.effort("why").has("low here")
	t.Chdir("sub")
	d.effort("why").has("low here")
	t.Setenv("CODEX_THREAD_ID", threadB)
	d.effort("why").has("low around")
	t.Setenv("CODEX_THREAD_ID", "never routed")
	t.Chdir(t.TempDir())
	d.effort("why").has("low latest")
	d.effort("why", "-c", "title").has("No turn is recorded")
}
