package audit_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"effort/internal/catalog"
	"effort/internal/classify/embedded"
	"effort/internal/client/claude"
	"effort/internal/client/known"
	"effort/internal/client/transcript"
	"effort/internal/measure/audit"
	"effort/internal/router"
	"effort/internal/router/policy"
)

const (
	easyPrompt = "commit this and push"
	hardPrompt = "Find the cause of the intermittent deadlock in the scheduler. Two earlier fixes failed. Audit the locking and redesign it."
)

var morning = time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)

func input(files []transcript.File) audit.Input {
	return audit.Input{Files: files, Formats: known.Formats(), StartAtLevel: map[string]string{"claude": claude.Client.StartAtLevel}, Settings: router.Settings{
		Policy: policy.Settings{Goal: policy.Balanced, Steps: policy.Raise}, ShiftBudget: 0.02, Catalog: catalog.Builtin(), Classifier: embedded.New(),
	}}
}

// conversation writes a Claude Code log whose prompt grows by 1,000 tokens with each request.
type conversation struct {
	id, model, effort string
	at                time.Time
	cached            int
	rows              []string
}

func talk(id, model, effort string) *conversation {
	return &conversation{id: id, model: model, effort: effort, at: morning}
}

func (c *conversation) row(fields map[string]any) {
	fields["sessionId"], fields["cwd"], fields["timestamp"] = c.id, "/home/dev/"+c.id, c.at
	encoded, _ := json.Marshal(fields)
	c.rows = append(c.rows, string(encoded))
}

// send adds input and its reply. A cold request writes the whole prompt again.
func (c *conversation) send(content any, cold bool) *conversation {
	c.row(map[string]any{"type": "user", "message": map[string]any{"role": "user", "content": content}})
	read, prompt := c.cached, max(100_000, c.cached+1000)
	if c.cached = prompt; cold {
		read = 0
	}
	c.at = c.at.Add(10 * time.Second)
	c.row(map[string]any{"type": "assistant", "effort": c.effort, "message": map[string]any{
		"id": fmt.Sprint(c.id, len(c.rows)), "role": "assistant", "model": c.model,
		"usage": map[string]any{
			"cache_read_input_tokens": read, "cache_creation_input_tokens": prompt - read, "output_tokens": 1000,
			"cache_creation": map[string]any{"ephemeral_5m_input_tokens": prompt - read},
		},
	}})
	return c
}

func (c *conversation) ask(prompt string) *conversation { return c.send(prompt, false) }

func (c *conversation) toolPasses() *conversation {
	return c.send([]any{map[string]any{"type": "tool_result", "content": "ok"}}, false)
}

func run(t *testing.T, filter audit.Filter, conversations ...*conversation) audit.Audit {
	t.Helper()
	folder := t.TempDir()
	for i, c := range conversations {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".jsonl")), []byte(strings.Join(c.rows, "\n")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files, err := transcript.List(folder)
	if err != nil {
		t.Fatal(err)
	}
	in := input(files)
	in.Filter = filter
	result, err := audit.Run(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func estimate(t *testing.T, a audit.Audit, name string) audit.Estimate {
	t.Helper()
	for _, e := range a.Estimates {
		if e.Name == name {
			return e
		}
	}
	t.Fatalf("no estimate %q", name)
	return audit.Estimate{}
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-6) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
