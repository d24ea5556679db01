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
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/step"
	"effort/internal/store"
)

// Two Codex ids from the same minute, and the short ids that tell them apart.
const (
	threadA, shortA = "019b5700-1111-7000-8000-0000aaaa0001", "aaaa0001"
	threadB, shortB = "019b5700-2222-7000-8000-0000bbbb0002", "bbbb0002"
)

// machine is a user's: an empty home, a working directory, and agents that go through the real router.
type machine struct {
	t     *testing.T
	paths config.Paths
	dir   string
	// mode and age are those of the next request.
	mode   policy.Mode
	age    time.Duration
	router *router.Router
	store  *store.Store
}

func newMachine(t *testing.T) *machine {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "EFFORT_") || strings.HasSuffix(name, "_ID") {
			t.Setenv(name, "")
		}
	}
	home := filepath.Join(t.TempDir(), "home")
	d := &machine{t: t, paths: config.PathsIn(home), dir: t.TempDir(), mode: policy.Enforce}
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

func (d *machine) startAgents() {
	if d.store != nil {
		return
	}
	d.store = store.Open(d.paths.Store(), store.Options{Patience: time.Minute})
	d.t.Cleanup(func() { d.store.Close() })
	models := catalog.Builtin()
	d.router = &router.Router{Store: d.store, Now: func() time.Time { return time.Now().Add(-d.age) }, Settings: func() router.Settings {
		return router.Settings{
			Policy: policy.Settings{Mode: d.mode, Goal: policy.Balanced}, ShiftBudget: 0.02, Catalog: models,
			Classifier: byFirstWord{}, Excerpt: func(prompt string) string { return prompt },
		}
	}}
}

func (d *machine) prompt(conversation, text string) step.Step {
	return step.Step{Conversation: conversation, Client: "codex", Dir: d.dir, Kind: step.Prompt, Text: text, Model: "gpt-6.1-sol", ClientLevel: level.Medium}
}

var (
	cachedReply   = step.Outcome{Status: 200, CacheSeconds: 3600, Usage: step.Usage{Input: 100, CacheRead: 50_000, Output: 300, Reasoning: 120}}
	uncachedReply = step.Outcome{Status: 200, CacheSeconds: 3600, Usage: step.Usage{Input: 50_100, Output: 300}}
)

func (d *machine) send(st step.Step, outcome step.Outcome) record.Record {
	d.t.Helper()
	d.startAgents()
	rec := d.router.Finish(d.t.Context(), d.router.Decide(d.t.Context(), st).Record, outcome)
	if err := d.store.Flush(d.t.Context()); err != nil {
		d.t.Fatal(err)
	}
	return rec
}

func (d *machine) say(conversation, text string) record.Record {
	d.t.Helper()
	return d.send(d.prompt(conversation, text), cachedReply)
}

// screen is what a command printed, on both streams.
type screen struct {
	t    *testing.T
	text string
}

func (d *machine) exits(code int, args ...string) screen {
	d.t.Helper()
	var out bytes.Buffer
	if got := Execute(d.t.Context(), args, strings.NewReader(""), &out, &out); got != code {
		d.t.Fatalf("effort %q exited with %d, want %d:\n%s", args, got, code, &out)
	}
	d.t.Logf("effort %s\n%s", strings.Join(args, " "), &out)
	return screen{d.t, out.String()}
}

func (d *machine) effort(args ...string) screen {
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
