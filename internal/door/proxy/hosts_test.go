package proxy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/internal/config"
	"effort/internal/testkit/standin"
	"effort/internal/wire/dialects"
)

func TestWhereARequestGoes(t *testing.T) {
	const vertex = "/projects/p/locations/us-east5/publishers/anthropic/models/claude-opus-5-5:streamRawPredict"
	for _, c := range []struct{ upstreams, path, want string }{
		{"openai=http://a/api/paas/v4", "/v1/chat/completions", "http://a/api/paas/v4/chat/completions"},
		{"openai=http://a/v1beta/openai/", "/v1/chat/completions", "http://a/v1beta/openai/chat/completions"},
		{"openai=http://a/v1", "/v1/responses", "http://a/v1/responses"},
		{"openai=http://a/v1/team/openai", "/v1/responses", "http://a/v1/team/openai/v1/responses"},
		{"groq=http://a", "/v1/responses", "https://api.openai.com/v1/responses"},
		{"openrouter=http://a/api/v1", "/upstream/openrouter/v1/chat/completions?x=1", "http://a/api/v1/chat/completions?x=1"},
		{"openrouter=http://a/api/v1", "/upstream/OpenRouter//v1/messages", "http://a/api/v1/messages"},
		{"deep-infra=http://a/v1/openai", "/upstream/deep-infra/v1/models", "http://a/v1/openai/models"},
		{"llama.cpp=http://a", "/upstream/llama.cpp/chat/completions", "http://a/v1/chat/completions"},
		{"ollama=http://a/v1", "/upstream/ollama/api/tags", "http://a/api/tags"},
		{"openai-eu=http://a,openai=http://b", "/upstream/openai-eu/v1/responses", "http://a/v1/responses"},
		{"ollama=http://a", "/upstream/olama/v1/responses", `effort has no upstream named "olama": did you mean "ollama"?`},
		{"openai=http://a", "/upstream/openai/v1/responses", `effort has no upstream named "openai": start effort with --upstream NAME=URL`},
		{"ollama=http://a", "/ollama/v1/responses", "to reach the upstream ollama, end the base URL in /upstream/ollama/v1"},
		{"gemini=http://a", "/v1" + vertex, "https://us-east5-aiplatform.googleapis.com/v1" + vertex},
		{"gemini=http://a", vertex, "https://us-east5-aiplatform.googleapis.com/v1" + vertex},
		{"anthropic=http://a/v1", "/v1" + vertex, "http://a/v1" + vertex},
	} {
		cfg, err := config.Load(config.Input{Paths: config.PathsIn(t.TempDir()), Flags: map[string][]string{"upstream": {c.upstreams}}})
		if err != nil {
			t.Fatal(err)
		}
		picked, r, refused := pickUpstream(cfg, httptest.NewRequest(http.MethodPost, c.path, nil))
		provider, _ := dialects.Find(r, nil)
		got := new(Proxy).target(cfg, provider, picked, r).String()
		if refused != nil {
			got = refused.message
		}
		if got != c.want {
			t.Errorf("with %s, %s gives %s, want %s", c.upstreams, c.path, got, c.want)
		}
	}
}

// chatBody has room for the members that state the level.
func chatBody(levels string, messages ...string) string {
	return fmt.Sprintf(`{"model":"gpt-5.5",%s,"messages":[{"role":"system","content":%q},%s]}`,
		levels, strings.Repeat("Be brief. ", 4000), strings.Join(messages, ","))
}

func TestChatChangesTheSpellingsThatTheClientUsedAndNothingElse(t *testing.T) {
	r := newRig(t, Options{})
	r.restart("upstream=router=" + r.provider.URL + "/api/v1,local=" + r.provider.URL + "/local/v1")
	for levels, host := range map[string]string{
		`"reasoning":{"effort":"LEVEL","exclude":true}`:                                                  "router",
		`"reasoning":{"effort":"LEVEL"},"reasoning_effort":"LEVEL"`:                                      "router",
		`"reasoning":{"effort":null},"reasoning_effort":"LEVEL","thinking":{"type":"enabled"}`:           "router",
		`"chat_template_kwargs":{"enable_thinking":true,"reasoning_effort":"LEVEL"}`:                     "local",
		`"reasoning_effort":"LEVEL","chat_template_kwargs":{"reasoning_effort":"LEVEL"}`:                 "local",
		`"chat_template_kwargs":{"enable_thinking":true}`:                                                "local",
		`"reasoning_effort":"high","chat_template_kwargs":{"reasoning_effort":7},"enable_thinking":true`: "local",
	} {
		at := func(level string) string {
			return chatBody(strings.ReplaceAll(levels, "LEVEL", level), userSays("medium one"))
		}
		got := r.post("/upstream/"+host+"/v1/chat/completions", at("high"))
		if sent := string(r.last().Body); got.status != http.StatusOK || sent != at("medium") {
			t.Errorf("%s went out as %.150s, and got %+v", levels, sent, got)
		}
	}
}

func TestNamedUpstreamsShareNoKeyEditCacheOrPause(t *testing.T) {
	r, other := newRig(t, Options{}), standin.New(t)
	upstreams := fmt.Sprintf("upstream=openai=%s,one=%[1]s/v1,two=%s", r.provider.URL, other.URL)
	r.restart(upstreams)
	var history []string
	ask := func(host, prompt string, at *standin.Server, want string) {
		t.Helper()
		history = append(history, userSays(prompt))
		got := r.post("/upstream/"+host+"/v1/chat/completions", chatBody(`"reasoning_effort":"high"`, history...),
			"Authorization", "Bearer sk-"+host, "X-Session-Id", "s")
		history = append(history, gjson.Get(got.body, "choices.0.message").Raw)
		all := at.Requests()
		if last := all[len(all)-1]; got.status != http.StatusOK || last.TopLevel != want || last.Header.Get("Authorization") != "Bearer sk-"+host {
			t.Fatalf("%q went to %s at %s, want %s: %+v", prompt, host, last.TopLevel, want, got)
		}
	}
	ask("one", "medium a", r.provider, "medium")
	r.restart(upstreams, "shift_budget=0")
	// The level that is held on the first host is not in force on the second, and still is on the first.
	ask("two", "medium b", other, "high")
	if rec := r.lastRecord(); rec.Conversation != "s@two" || rec.Turn != 1 {
		t.Errorf("the second host has turn %d of %s", rec.Turn, rec.Conversation)
	}
	ask("one", "medium c", r.provider, "medium")

	other.Queue(standin.Error(http.StatusBadRequest, "no such level"))
	for _, c := range []struct {
		host, want string
		at         *standin.Server
	}{{"two", "high", other}, {"two", "high", other}, {"one", "medium", r.provider}} {
		r.post("/upstream/"+c.host+"/v1/chat/completions", chatBody(`"reasoning_effort":"high"`, userSays("medium d")))
		if all := c.at.Requests(); all[len(all)-1].TopLevel != c.want {
			t.Errorf("after the second host refused a change, %s got %s", c.host, all[len(all)-1].TopLevel)
		}
	}

	before := len(r.provider.Requests()) + len(other.Requests())
	got := r.post("/upstream/three/v1/chat/completions", chatBody(`"reasoning_effort":"high"`, userSays("low e")))
	if got.status != http.StatusNotFound || !strings.Contains(got.body, "use one or two") || len(r.provider.Requests())+len(other.Requests()) != before {
		t.Errorf("an unknown name got %+v, or was forwarded", got)
	}
}

func TestARedirectStaysOnItsNamedUpstream(t *testing.T) {
	host := httptest.NewServer(http.RedirectHandler("/v1/moved", http.StatusTemporaryRedirect))
	defer host.Close()
	r := newRig(t, Options{})
	r.restart("upstream=one=" + host.URL + ",openai=" + r.provider.URL)
	var next *url.URL
	r.server.Client().CheckRedirect = func(to *http.Request, _ []*http.Request) error {
		next = to.URL
		return http.ErrUseLastResponse
	}
	if r.post("/upstream/one/v1/chat/completions", "{}"); next.String() != host.URL+"/v1/moved" {
		t.Errorf("the client was sent to %s", next)
	}
}

func TestClaudeOnVertex(t *testing.T) {
	const models = "/v1/projects/p/locations/global/publishers/anthropic/models/"
	r := newMessagesRig(t, "inband=on")
	m := r.messenger(signingModel)
	send := func(call, prompt string) answer {
		body := m.body(userSays(prompt))
		if !strings.HasPrefix(call, "count-tokens") {
			body = strings.Replace(body, `"model":"`+signingModel+`"`, `"anthropic_version":"vertex-2023-10-16"`, 1)
		}
		return r.post(models+call, body, "Authorization", "Bearer ya29."+prompt)
	}
	first := send(signingModel+"@default:rawPredict", "high one")
	account := r.lastRecord().Account
	m.messages = []string{userSays("high one"), `{"role":"assistant","content":` + gjson.Get(first.body, "content").Raw + `}`}
	second := send(signingModel+"@default:streamRawPredict", "low two")
	if sent := r.last(); sent.Effective != "low" || sent.TopLevel != "high" || sent.Header.Get("Anthropic-Beta") != publicBeta {
		t.Errorf("the second turn went out as\n%s", r.provider.Requests())
	}
	m.messages = append(m.messages, userSays("low two"), `{"role":"assistant","content":`+gjson.Get(second.body, "content").Raw+`}`)
	if send("count-tokens:rawPredict", "high three"); r.last().Kind != standin.Count || r.last().Effective != "low" {
		t.Errorf("counting lost the marker:\n%s", r.provider.Requests())
	}
	if rec := r.lastRecord(); rec.Turn != 2 || rec.Cost == nil || rec.Account != account {
		t.Errorf("the last record is %+v", rec)
	}
	r.assertClean()
}
