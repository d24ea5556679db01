package e2e

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

// emptyMod only passes on the three events of a request, which shows what the client charges any mod for them.
var emptyMod = fstest.MapFS{
	".claude-plugin/plugin.json": {Data: []byte(`{"name":"empty"}`)},
	"hooks/hooks.json":           {Data: []byte(`{"modules":["./register.ts"]}`)},
	"hooks/register.ts": {Data: []byte(`export function register(on) {
		on('turn.step', async function* ($, e, next) { return yield* next(e) })
		on('http.fetch', ($, e, next) => next(e))
		on('tool.call', ($, e, next) => next(e))
	}`)},
}

const (
	// replyDelay leaves the client idle while it waits, as any model does. It is not counted.
	replyDelay = 150 * time.Millisecond
	// settleTime keeps what one client does after its turn from slowing the next.
	settleTime = 250 * time.Millisecond
)

// BenchmarkClaudeMod reports what routing adds to a request. A bare client, a routed one and one with an empty mod
// stay open and take the same turns in rotation. Each figure is a difference of medians.
func BenchmarkClaudeMod(b *testing.B) {
	effort := filepath.Join(b.TempDir(), "effort")
	if output, err := exec.Command("go", "build", "-o", effort, "../cmd/effort").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	emptyDir := b.TempDir()
	if err := os.CopyFS(emptyDir, emptyMod); err != nil {
		b.Fatal(err)
	}
	for _, model := range []string{"claude-opus-5-5", "claude-opus-5"} {
		b.Run(model, func(b *testing.B) {
			bare := startTimedClaude(b, model, "env")
			routed := startTimedClaude(b, model, effort, "run", "--mode", "enforce")
			empty := startTimedClaude(b, model, "env", "CLAUDE_CODE_PLUGIN_DIRS="+emptyDir)
			for b.Loop() {
				empty.turn(b)
				bare.turn(b)
				routed.turn(b)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(medianMS(bare.first), "bare-first-ms")
			b.ReportMetric(medianMS(bare.later), "bare-later-ms")
			b.ReportMetric(medianMS(routed.first)-medianMS(bare.first), "added-first-ms")
			b.ReportMetric(medianMS(routed.later)-medianMS(bare.later), "added-later-ms")
			b.ReportMetric(medianMS(empty.first)-medianMS(bare.first), "empty-first-ms")
			b.ReportMetric(medianMS(empty.later)-medianMS(bare.later), "empty-later-ms")
		})
	}
}

type timedClaude struct {
	provider *standin.Server
	prompts  io.Writer
	events   *bufio.Scanner
	// first is from a prompt to its request, and later from a reply to the next request, over a tool call.
	first, later []time.Duration
}

func startTimedClaude(b *testing.B, model string, launcher ...string) *timedClaude {
	cache, _ := os.UserCacheDir()
	bin := filepath.Join(cmp.Or(os.Getenv("EFFORT_TEST_TOOLS"), filepath.Join(cache, "effort-test")), "bin")
	if _, err := os.Stat(filepath.Join(bin, "claude")); err != nil {
		b.Skip("the pinned client is missing; run scripts/install-tools")
	}
	c, home := &timedClaude{provider: standin.New(b)}, b.TempDir()
	var reads []standin.Reply
	for i := range 3 {
		path := filepath.Join(home, fmt.Sprintf("%d.txt", i))
		if err := os.WriteFile(path, []byte("notes\n"), 0o600); err != nil {
			b.Fatal(err)
		}
		reads = append(reads, standin.Tool("Read", map[string]any{"file_path": path}).After(replyDelay))
	}
	c.provider.On(claudeChore, append(reads, standin.Say("Done.").After(replyDelay))...)

	cmd := exec.Command(launcher[0], slices.Concat(launcher[1:], []string{
		"claude", "-p", "--model", model, "--verbose", "--input-format=stream-json", "--output-format=stream-json", "--allowedTools=Read",
	})...)
	cmd.Dir, cmd.Env = home, []string{
		"PATH=" + bin + ":/usr/bin:/bin", "HOME=" + home, "EFFORT_HOME=" + home, "CLAUDE_CODE_TMPDIR=" + home,
		"ANTHROPIC_API_KEY=" + harness.AnthropicKey, "ANTHROPIC_BASE_URL=" + c.provider.URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}
	stdin, _ := cmd.StdinPipe()   // Start fails too if this did
	stdout, _ := cmd.StdoutPipe() // likewise
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		stdin.Close()
		_ = cmd.Wait()
	})
	c.prompts, c.events = stdin, bufio.NewScanner(stdout)
	c.events.Buffer(nil, 1<<20)
	c.turn(b) // start-up is not a turn's cost
	c.first, c.later = nil, nil
	return c
}

func (c *timedClaude) turn(b *testing.B) {
	before, started := len(c.provider.Requests().Of(standin.Main)), time.Now()
	fmt.Fprintf(c.prompts, `{"type":"user","message":{"role":"user","content":%q}}`+"\n", claudeChore)
	for c.events.Scan() {
		if strings.Contains(c.events.Text(), `"type":"result"`) {
			break
		}
	}
	requests := c.provider.Requests().Of(standin.Main)[before:]
	if len(requests) != 4 {
		b.Fatalf("the turn made these requests, want 4:\n%s", requests)
	}
	c.first = append(c.first, requests[0].Time.Sub(started))
	for i, request := range requests[1:] {
		c.later = append(c.later, request.Time.Sub(requests[i].Time)-replyDelay)
	}
	time.Sleep(settleTime)
}

func medianMS(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}
