//go:build unix

package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"effort/internal/classify/embedded"
	"effort/internal/classify/eval"
	"effort/internal/router/level"
)

// writeTurns writes a Claude Code transcript for each prompt, and returns their folder.
func writeTurns(t *testing.T, prompts ...string) string {
	dir := t.TempDir()
	for i, prompt := range prompts {
		quoted, _ := json.Marshal(prompt)
		rows := fmt.Sprintf(`{"type":"user","sessionId":"s%[1]d","uuid":"u%[1]d","timestamp":"2026-12-01T10:00:00Z","message":{"role":"user","content":%[2]s}}
{"type":"assistant","sessionId":"s%[1]d","uuid":"a%[1]d","requestId":"r%[1]d","timestamp":"2026-12-01T10:00:05Z","message":{"id":"m%[1]d","role":"assistant","model":"claude-opus-5-5","content":[{"type":"text","text":"Done."}],"usage":{"input_tokens":9,"output_tokens":9}}}
`, i, quoted)
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("s%d.jsonl", i)), []byte(rows), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (m *machine) evalSet() eval.Set {
	set, err := eval.Load(filepath.Join(m.paths.Data, "eval.jsonl"))
	if err != nil {
		m.t.Fatal(err)
	}
	return set
}

func TestEvalSamplesLabelsAndScores(t *testing.T) {
	m := newMachine(t)
	m.effort("eval", "score").has("effort eval sample")
	secret := "ghp_" + strings.Repeat("Zq7", 12)
	logs := writeTurns(t, "commit this \x1b[2J"+secret, "fix the parser", "why does it deadlock")
	m.effort("eval", "sample", "-n", "2", logs).has("Added 2 turns")
	m.effort("eval", "sample", logs).has("Added 1 turns", "now has 3")

	m.effort("eval", "label", "--by", "echo low", "--by", "grep -q 'previous_answer' && echo 'I say High.'")
	m.exits(exitFailure, "eval", "label", "--by", "exit 3").has("exit code 3", "labels so far are kept")
	var out bytes.Buffer
	if code := Execute(t.Context(), []string{"eval", "label"}, strings.NewReader("4\r\nb2?sS"), &out, &out); code != 0 {
		t.Fatal(&out)
	}
	screen{t, out.String()}.has("commit this", "Turn 3 of 3").lacks("\x1b", secret)
	set := m.evalSet()
	if set[0].Label() != level.Medium || set[1].Label() != level.High {
		t.Errorf("labels: %v, %v", set[0].Labels, set[1].Labels)
	}

	m.say(threadA, "low rename it")
	m.effort("wrong", "high")
	m.effort("eval", "score").has("embedded, version", "prompt alone", "threshold 0.95", "always high", "test, version v1", "scored apart")
	m.exits(exitFailure, "eval", "tune").has("30 labelled turns")
}

func TestTunedClassifierIsUsedUntilReset(t *testing.T) {
	m := newMachine(t)
	var prompts []string
	for _, verb := range []string{"update", "change", "adjust", "edit", "extend", "tweak", "patch", "revise"} {
		for _, subject := range []string{"billing code", "billing page", "billing job", "billing form", "billing text"} {
			prompts = append(prompts, verb+" the "+subject)
		}
	}
	m.effort("eval", "sample", writeTurns(t, prompts...))
	m.effort("eval", "label", "--by", "echo xhigh")
	m.effort("pick", "modify the billing code").lacks("xhigh:")
	m.effort("eval", "tune").has("held back", "Kept in")
	m.effort("pick", "modify the billing code").has("xhigh:")

	// An upgrade brings other weights, whose tuned file has another name.
	if err := os.Rename(embedded.TunedPath(m.paths.Data), filepath.Join(m.paths.Data, "tuned-0ld.bin")); err != nil {
		t.Fatal(err)
	}
	m.effort("pick", "modify the billing code").has("being tuned", "xhigh:")
	m.effort("pick", "modify the billing code").has("xhigh:").lacks("being tuned")

	m.effort("eval", "tune", "--reset")
	m.effort("pick", "modify the billing code").lacks("xhigh:")
}

// meanwhile runs a function when a command first reads its input.
type meanwhile struct {
	io.Reader
	do func()
}

func (m *meanwhile) Read(p []byte) (int, error) {
	if m.do != nil {
		m.do()
		m.do = nil
	}
	return m.Reader.Read(p)
}

func TestLabellersAndSamplersAtWorkTogetherLoseNothing(t *testing.T) {
	m := newMachine(t)
	logs := writeTurns(t, "one", "two", "three")
	m.effort("eval", "sample", "-n", "2", logs)
	keys := &meanwhile{strings.NewReader("44"), func() {
		m.effort("eval", "sample", logs)
		var agents sync.WaitGroup
		for _, agent := range []string{"echo low", "echo medium", "echo high"} {
			agents.Go(func() { Execute(t.Context(), []string{"eval", "label", "--by", agent}, nil, io.Discard, io.Discard) })
		}
		agents.Wait()
	}}
	Execute(t.Context(), []string{"eval", "label"}, keys, io.Discard, io.Discard)
	var counts []int
	for _, c := range m.evalSet() {
		counts = append(counts, len(c.Labels))
	}
	if want := []int{4, 4, 3}; !slices.Equal(counts, want) {
		t.Errorf("the turns have %v labels, want %v", counts, want)
	}
}
