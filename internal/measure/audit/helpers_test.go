package audit_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"effort/internal/catalog"
	"effort/internal/classify"
	"effort/internal/client/claude"
	"effort/internal/client/known"
	"effort/internal/client/transcript"
	"effort/internal/measure/audit"
	"effort/internal/router"
	"effort/internal/router/policy"
)

const (
	easyPrompt   = "commit this and push"
	searchPrompt = "List the files under src"
	hardPrompt   = "Find the cause of the intermittent deadlock in the scheduler. Two earlier fixes failed. Audit the locking and redesign it."
)

var morning = catalog.Date().Add(9 * time.Hour)

func input(files []transcript.File) audit.Input {
	return audit.Input{
		Files: files, Formats: known.Formats(), StartAtLevel: map[string]string{"claude": claude.Client.StartAtLevel},
		Settable: []string{"claude", "codex", "pi"}, Setup: "effort setup",
		Settings: router.Settings{
			Policy: policy.Settings{Goal: policy.Balanced, Steps: policy.Raise}, ShiftBudget: 0.02, Catalog: catalog.Builtin(), Classifier: &scripted{},
		},
	}
}

// scripted takes a search, or a prompt that starts as easyPrompt does, for low, and any other for high.
type scripted struct{ asked atomic.Int64 }

func (s *scripted) Classify(_ context.Context, in classify.Input) (classify.Verdict, error) {
	s.asked.Add(1)
	if strings.HasPrefix(in.Prompt, easyPrompt) || in.Prompt == searchPrompt {
		return verdict(classify.Probabilities{Low: 1}), nil
	}
	return verdict(classify.Probabilities{High: 1}), nil
}

func verdict(p classify.Probabilities) classify.Verdict {
	return classify.Verdict{Classifier: "scripted", Effort: p, Threshold: 0.6, Sufficient: 1}
}

// conversation writes a Claude Code log whose prompt grows by 1,000 tokens with each request.
type conversation struct {
	id, model, effort string
	at                time.Time
	cached            int
	// hourCache writes for an hour, and agent names the subagent whose log this is.
	hourCache bool
	agent     string
	rows      []string
}

func talk(id, model, effort string) *conversation {
	return &conversation{id: id, model: model, effort: effort, at: morning}
}

func (c *conversation) row(fields map[string]any) {
	fields["sessionId"], fields["cwd"], fields["timestamp"] = c.id, "/home/dev/"+c.id, c.at
	if c.agent != "" {
		fields["isSidechain"], fields["agentId"] = true, c.agent
	}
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
	lifetime := "ephemeral_5m_input_tokens"
	if c.hourCache {
		lifetime = "ephemeral_1h_input_tokens"
	}
	c.at = c.at.Add(10 * time.Second)
	c.row(map[string]any{"type": "assistant", "effort": c.effort, "message": map[string]any{
		"id": fmt.Sprint(c.id, c.agent, "-", len(c.rows)), "role": "assistant", "model": c.model,
		"usage": map[string]any{
			"cache_read_input_tokens": read, "cache_creation_input_tokens": prompt - read, "output_tokens": 1000,
			"cache_creation": map[string]any{lifetime: prompt - read},
		},
	}})
	return c
}

func (c *conversation) ask(prompt string) *conversation { return c.send(prompt, false) }

var toolResult = []any{map[string]any{"type": "tool_result", "content": "ok"}}

func (c *conversation) toolPasses() *conversation { return c.send(toolResult, false) }

// work adds turns of five steps, which take the prompts in rotation. A pause past the cache's lifetime loses it.
func (c *conversation) work(turns int, pause time.Duration, prompts ...string) *conversation {
	for i := range turns {
		c.at = c.at.Add(pause)
		c.send(fmt.Sprint(prompts[i%len(prompts)], " ", c.id, len(c.rows)), pause > time.Hour || pause > 5*time.Minute && !c.hourCache)
		c.toolPasses().toolPasses().toolPasses().toolPasses()
	}
	return c
}

func run(t *testing.T, filter audit.Filter, conversations ...*conversation) audit.Audit {
	t.Helper()
	return runWith(t, func(in *audit.Input) { in.Filter = filter }, conversations...)
}

func runWith(t *testing.T, change func(*audit.Input), conversations ...*conversation) audit.Audit {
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
	change(&in)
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
