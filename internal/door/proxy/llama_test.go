package proxy

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"effort/internal/config"
	"effort/internal/router/shift"
)

// levelTemplate is ChatML that opens with the level, as gpt-oss's template does.
const levelTemplate = `<|im_start|>system
Reasoning: {{ reasoning_effort }}<|im_end|>
{% for m in messages %}<|im_start|>{{ m.role }}
{{ m.content }}<|im_end|>
{% endfor %}<|im_start|>assistant
`

// startLlama returns the origin of a real llama-server, whose replies show the prompt that its template made.
func startLlama(t *testing.T) string {
	server, model := os.Getenv("EFFORT_TEST_LLAMA_SERVER"), os.Getenv("EFFORT_TEST_LLAMA_MODEL")
	if server == "" || model == "" {
		t.Skip("set EFFORT_TEST_LLAMA_SERVER and EFFORT_TEST_LLAMA_MODEL, as docs/testing.md says")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	origin, port := "http://"+free.Addr().String(), strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	free.Close()
	cmd := exec.CommandContext(t.Context(), server, "--model", model, "--host", "127.0.0.1", "--port", port, "--threads", "1",
		"--parallel", "1", "--ctx-size", "1024", "--jinja", "--chat-template", levelTemplate, "--verbose", "--offline")
	cmd.Env = []string{"HOME=" + t.TempDir(), "OMP_NUM_THREADS=1"}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() { _ = cmd.Wait(); close(exited) }()
	t.Cleanup(func() { <-exited })
	for {
		if response, err := http.Get(origin + "/health"); err == nil {
			_, _ = io.Copy(io.Discard, response.Body)
			if response.Body.Close(); response.StatusCode == http.StatusOK {
				return origin
			}
		}
		select {
		case <-exited:
			t.Fatalf("llama-server ended with %s: run it by hand to see why", cmd.ProcessState)
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func TestARealLlamaServer(t *testing.T) {
	origin := startLlama(t)
	r := newRig(t, Options{})
	settings := config.PathsIn(r.home).Config
	r.must(os.MkdirAll(filepath.Dir(settings), 0o700))
	r.must(os.WriteFile(settings, []byte("[models.local]\nlevels = ['low', 'medium', 'high']\n"), 0o600))
	r.restart("upstream=llama=" + origin)

	messages := []string{fmt.Sprintf(`{"role":"system","content":%q}`, strings.Repeat("Answer in few words. ", 20))}
	ask := func(prompt string, stream bool) {
		messages = append(messages, userSays(prompt))
		got := r.post("/upstream/llama/v1/chat/completions", fmt.Sprintf(
			`{"model":"local","stream":%t,"max_tokens":8,"temperature":0,"chat_template_kwargs":{"reasoning_effort":"high"},"messages":[%s]}`,
			stream, strings.Join(messages, ",")))
		if got.status != http.StatusOK {
			t.Fatalf("%+v", got)
		}
		// A stream has its counts in the last chunk.
		chunks := strings.Split(strings.TrimSuffix(strings.TrimSpace(got.body), "data: [DONE]"), "data: ")
		reply, rec := gjson.Parse(chunks[len(chunks)-1]), r.lastRecord()
		counted := func(name string) int { return int(reply.Get("timings." + name).Int()) }
		if u := rec.Usage; u.Output == 0 || u.Input != counted("prompt_n") || u.CacheRead != counted("cache_n") || u.Output != counted("predicted_n") {
			t.Errorf("the log has %+v, and the server counted %s", u, reply.Get("timings"))
		}
		if prompt := reply.Get("__verbose.prompt").Str; !stream && !strings.Contains(prompt, "Reasoning: medium") {
			t.Errorf("the template made %q", prompt)
		}
		t.Logf("sent %s (%s), cache %s, usage %+v, answer %s", rec.Sent, rec.Delivery, rec.Cache, rec.Usage, reply.Get("choices.0.message.content").Raw)
		messages = append(messages, reply.Get("choices.0.message").Raw)
	}

	ask("medium question: what is the capital of France?", false)
	cached := r.lastRecord().Usage.Prompt()
	for _, stream := range []bool{false, true} {
		ask("medium question: and of Italy?", stream)
		if rec := r.lastRecord(); rec.Cache != shift.CacheHit || rec.Usage.CacheRead < cached {
			t.Errorf("a later turn read %d of %d tokens, logged as %s", rec.Usage.CacheRead, cached, rec.Cache)
		}
	}
}
