package proxy

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/internal/app"
	"effort/internal/classify"
	"effort/internal/config"
	"effort/internal/router"
	"effort/internal/testkit/habitstest"
	"effort/internal/testkit/standin"
)

// firstWord picks the level that a prompt starts with.
type firstWord struct{}

func (firstWord) Classify(_ context.Context, in classify.Input) (classify.Verdict, error) {
	return classify.Verdict{Threshold: 0.6, Sufficient: 1, Effort: map[string]classify.Probabilities{
		"low": {Low: 1}, "medium": {Medium: 1}, "high": {High: 1},
	}[strings.Fields(in.Prompt)[0]]}, nil
}

// rig is a proxy in front of the stand-in.
type rig struct {
	t        *testing.T
	provider *standin.Server
	home     string
	options  Options
	app      *app.App
	server   *httptest.Server
}

func newRig(t *testing.T, options Options, settings ...string) *rig {
	options.Clients = habitstest.All
	r := &rig{t: t, provider: standin.New(t), home: t.TempDir(), options: options}
	r.restart(settings...)
	t.Cleanup(r.stop)
	return r
}

func (r *rig) stop() {
	if r.server != nil {
		r.server.Close()
		r.app.Close()
	}
}

// restart starts a new proxy on the same store. Settings are key=value.
func (r *rig) restart(settings ...string) {
	r.stop()
	flags := map[string][]string{"mode": {"enforce"}, "upstream": {"openai=" + r.provider.URL, "anthropic=" + r.provider.URL, "gemini=" + r.provider.URL}}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		flags[key] = []string{value}
	}
	cfg, err := config.Load(config.Input{Paths: config.PathsIn(r.home), Flags: flags})
	r.must(err)
	a := app.Open(cfg, nil)
	a.Router.Settings = func() router.Settings {
		s := a.Settings()
		s.Classifier = firstWord{}
		return s
	}
	r.app, r.server = a, httptest.NewServer(New(a.Router, a.Store, a.Config, r.options))
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

type answer struct {
	status int
	body   string
	err    error
}

// post sends a body. Headers come as name, value.
func (r *rig) post(path, body string, headers ...string) answer {
	r.t.Helper()
	request, err := http.NewRequest(http.MethodPost, r.server.URL+path, strings.NewReader(body))
	r.must(err)
	request.Header.Set("Authorization", "Bearer sk-dummy")
	request.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := r.server.Client().Do(request)
	r.must(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, string(text), err}
}

func (r *rig) last() *standin.Request {
	requests := r.provider.Requests()
	return requests[len(requests)-1]
}

// chat is a client at high that keeps its history and sends no ids. A copy is a fork.
type chat struct {
	rig          *rig
	model, extra string
	items        []string
}

func (r *rig) chat(model string) chat { return chat{rig: r, model: model} }

func (c chat) body(prompt string) string {
	items := append(slices.Clip(c.items), fmt.Sprintf(`{"role":"user", "content":%q}`, prompt))
	return fmt.Sprintf(`{"model":%q, "stream":true,"store":false,"include":["reasoning.encrypted_content"],%s"reasoning":{"effort":"high"},"instructions":%q,"input":[%s]}`,
		c.model, c.extra, strings.Repeat("Be brief. ", 2000), strings.Join(items, ","))
}

// ask runs a turn, and checks the top level and the updates that reached the provider, as in "high low".
func (c *chat) ask(prompt, want string, headers ...string) {
	c.rig.t.Helper()
	body := c.body(prompt)
	got := c.rig.post("/v1/responses", body, headers...)
	if got.status != http.StatusOK || got.err != nil {
		c.rig.t.Fatalf("%q: %+v", prompt, got)
	}
	c.items = []string{strings.Trim(gjson.Get(body, "input").Raw, "[]")}
	for line := range strings.Lines(got.body) {
		if event := gjson.Parse(strings.TrimPrefix(line, "data: ")); event.Get("type").Str == "response.output_item.done" {
			c.items = append(c.items, event.Get("item").Raw)
		}
	}
	sent := c.rig.last()
	if levels := strings.Join(append([]string{sent.TopLevel}, sent.InBand...), " "); levels != want {
		c.rig.t.Fatalf("%q went out as %q, want %q", prompt, levels, want)
	}
}
