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
	"effort/internal/correction"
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
	m := &machine{t: t, paths: config.PathsIn(home), dir: t.TempDir(), mode: policy.Enforce}
	t.Setenv(config.HomeVariable, home)
	t.Chdir(m.dir)
	return m
}

// byFirstWord picks the level that a prompt starts with.
type byFirstWord struct{}

func (byFirstWord) Classify(_ context.Context, in classify.Input) (classify.Verdict, error) {
	effort := map[string]classify.Probabilities{"low": {Low: 0.9, Medium: 0.1}, "medium": {Medium: 1}, "high": {High: 1}}
	return classify.Verdict{Classifier: "test", Version: "v1", Effort: effort[strings.Fields(in.Prompt)[0]], Threshold: 0.5, Sufficient: 1, Why: "it says so"}, nil
}

func (m *machine) startAgents() {
	if m.store != nil {
		return
	}
	m.store = store.Open(m.paths.Store(), store.Options{Patience: time.Minute})
	m.t.Cleanup(func() { m.store.Close() })
	models := catalog.Builtin()
	m.router = &router.Router{Store: m.store, Corrections: correction.Stored{Store: m.store}, Now: func() time.Time { return time.Now().Add(-m.age) }, Settings: func() router.Settings {
		return router.Settings{
			Policy: policy.Settings{Mode: m.mode, Goal: policy.Balanced}, ShiftBudget: 0.02, Catalog: models,
			Classifier: byFirstWord{}, Excerpt: func(prompt string) func() string { return func() string { return prompt } },
		}
	}}
}

func (m *machine) prompt(conversation, text string) step.Step {
	return step.Step{Conversation: conversation, Client: "codex", Dir: m.dir, Kind: step.Prompt, Text: text, Model: "gpt-6.1-sol", ClientLevel: level.Medium}
}

var (
	cachedReply   = step.Outcome{Status: 200, CacheSeconds: 3600, Usage: step.Usage{Input: 100, CacheRead: 50_000, Output: 300, Reasoning: 120}}
	uncachedReply = step.Outcome{Status: 200, CacheSeconds: 3600, Usage: step.Usage{Input: 50_100, Output: 300}}
)

func (m *machine) send(st step.Step, outcome step.Outcome) record.Record {
	m.t.Helper()
	m.startAgents()
	rec := m.router.Finish(m.t.Context(), m.router.Decide(m.t.Context(), st).Record, outcome)
	if err := m.store.Flush(m.t.Context()); err != nil {
		m.t.Fatal(err)
	}
	return rec
}

func (m *machine) say(conversation, text string) record.Record {
	m.t.Helper()
	return m.send(m.prompt(conversation, text), cachedReply)
}

// screen is what a command printed, on both streams.
type screen struct {
	t    *testing.T
	text string
}

func (m *machine) exits(code int, args ...string) screen {
	m.t.Helper()
	var out bytes.Buffer
	if got := Execute(m.t.Context(), args, strings.NewReader(""), &out, &out); got != code {
		m.t.Fatalf("effort %q exited with %d, want %d:\n%s", args, got, code, &out)
	}
	m.t.Logf("effort %s\n%s", strings.Join(args, " "), &out)
	return screen{m.t, out.String()}
}

func (m *machine) effort(args ...string) screen {
	m.t.Helper()
	return m.exits(0, args...)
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
