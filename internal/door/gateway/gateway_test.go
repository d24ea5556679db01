package gateway

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"effort/internal/config"
	"effort/internal/support/logs"
	"effort/internal/testkit/habitstest"
	"effort/internal/testkit/pgtest"
	"effort/internal/testkit/standin"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var (
	alice, aliceHash = config.NewToken()
	bob, bobHash     = config.NewToken()
	team             = "tokens=alice=" + aliceHash + ",bob=" + bobHash
)

// transcript is text that several goroutines write.
type transcript struct {
	sync.Mutex
	text strings.Builder
}

func (s *transcript) Write(p []byte) (int, error) {
	s.Lock()
	defer s.Unlock()
	return s.text.Write(p)
}

func (s *transcript) String() string {
	s.Lock()
	defer s.Unlock()
	return s.text.String()
}

type rig struct {
	*httptest.Server
	t   *testing.T
	log transcript
}

func load(t *testing.T, settings ...string) (*config.Config, error) {
	flags := map[string][]string{"mode": {"enforce"}}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		flags[key] = []string{value}
	}
	return config.Load(config.Input{Paths: config.PathsIn(t.TempDir()), Flags: flags})
}

// start serves a gateway in front of a provider. Settings are key=value.
func start(t *testing.T, provider string, settings ...string) *rig {
	r := &rig{t: t}
	cfg, err := load(t, append(settings, fmt.Sprintf("upstream=openai=%[1]s,anthropic=%[1]s,gemini=%[1]s", provider))...)
	r.must(err)
	g := Open(cfg, logs.JSON(&r.log), habitstest.All)
	r.Server = httptest.NewServer(g)
	t.Cleanup(func() {
		r.Close()
		g.Close()
	})
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// call posts a body, or gets without one, and wants a status. Headers come as name, value.
func (r *rig) call(want int, path, body string, headers ...string) string {
	r.t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequest(method, r.URL+path, strings.NewReader(body))
	r.must(err)
	request.Header.Set("Authorization", "Bearer sk-dummy")
	request.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := r.Client().Do(request)
	r.must(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	r.must(err)
	if response.StatusCode != want {
		r.t.Fatalf("%s: got %d, want %d: %s", path, response.StatusCode, want, text)
	}
	return string(text)
}

func responsesBody(items ...string) string {
	return fmt.Sprintf(`{"model":"gpt-6.1-sol","store":false,"reasoning":{"effort":"high"},"instructions":%q,"input":[%s]}`,
		strings.Repeat("Be brief. ", 2000), strings.Join(items, ","))
}

func says(prompt string) string { return fmt.Sprintf(`{"role":"user","content":%q}`, prompt) }

func outputOf(reply string) string { return strings.Trim(gjson.Get(reply, "output").Raw, "[]") }

const hardStep = `{"conversation":"c","model":"gpt-6.1-sol","kind":"prompt","text":"why does this deadlock","client_level":"high","dir":%q}`

func TestOnlyAKnownTokenGetsInAndItGoesNoFurther(t *testing.T) {
	provider := standin.New(t)
	r, body := start(t, provider.URL, team), responsesBody(says("commit this"))
	r.call(200, "/healthz", "", "Host", "10.0.0.7:8419")
	r.call(200, "/readyz", "")
	r.call(403, "/metrics", "")
	r.call(403, "/v1/responses", body)
	r.call(403, "/v1/responses", body, TokenHeader, aliceHash)
	r.call(403, "/t/"+alice+"x/v1/responses", body)
	r.call(403, "/v1/t/"+alice+"/responses", body, TokenHeader, alice)
	r.call(403, "/v1/responses", body, TokenHeader, alice, "Origin", "https://site.example")
	r.call(200, "/v1/responses", body, TokenHeader, alice, "Host", "effort.example.com", "X-Forwarded-For", "10.0.0.9")
	r.call(200, "/t/"+bob+"//v1/openapi.json", "")
	r.call(200, "/t/"+alice+"/v1/responses", body, "X-Original-Uri", "/t/"+alice+"/v1/responses")

	requests := provider.Requests()
	for _, sent := range requests {
		seen := fmt.Sprint(sent.Header)
		if len(requests) != 2 || sent.Path != "/v1/responses" || !strings.Contains(seen, "Bearer sk-dummy") || strings.Contains(seen, alice) || strings.Contains(seen, "10.0.0.9") {
			t.Errorf("the provider got %v with %s", sent, seen)
		}
	}
	page := r.call(200, "/metrics", "", TokenHeader, bob)
	for _, line := range []string{`effort_http_requests_total{code="200",route="openai"} 2`, `effort_decide_seconds_count 2`, `effort_stores_failing 0`, "# TYPE go_goroutines gauge", "# TYPE go_gc_heap_live_bytes gauge"} {
		if !strings.Contains(page, line+"\n") {
			t.Errorf("the metrics lack %s:\n%s", line, page)
		}
	}
	if log := r.log.String(); !strings.Contains(log, `"user":"alice","route":"openai","status":200`) || strings.Contains(log+page, alice) || strings.Contains(page, "alice") {
		t.Errorf("the log is\n%s", log)
	}
}

func TestEqualIDsAndHistoriesNeverMatchAcrossUsers(t *testing.T) {
	for name, location := range map[string]func(testing.TB) string{"sqlite": func(testing.TB) string { return "" }, "postgres": pgtest.Database} {
		t.Run(name, func(t *testing.T) {
			provider := standin.New(t)
			r := start(t, provider.URL, team, "store="+location(t))
			ask := func(token, want string, items ...string) string {
				t.Helper()
				reply := r.call(200, "/t/"+token+"/v1/responses", responsesBody(items...), "Session-Id", "same")
				if got := strings.Join(provider.Requests()[len(provider.Requests())-1].InBand, " "); got != want {
					t.Fatalf("the edits were %q, want %q", got, want)
				}
				return outputOf(reply)
			}
			history := []string{says("why does this deadlock under load?")}
			history = append(history, ask(alice, "", history...), says("commit this"))
			history = append(history, ask(alice, "low", history...), says("why does this deadlock under load?"))
			ask(bob, "", history...)
			ask(alice, "low high", history...)

			id := gjson.Get(r.call(200, "/v1/steps", fmt.Sprintf(hardStep, ""), TokenHeader, alice), "id").Str
			r.call(404, "/v1/steps/"+id+"/outcome", "{}", TokenHeader, bob)
			r.call(200, "/v1/steps/"+id+"/outcome", "{}", TokenHeader, alice)
			for token, known := range map[string]bool{alice: true, bob: false} {
				if said := r.call(200, "/v1/conversations/c", "", TokenHeader, token); strings.Contains(said, "in_force") != known {
					t.Errorf("the conversation reads %s", said)
				}
			}
		})
	}
}

func TestAStepsOutcomeMayReachAnotherReplica(t *testing.T) {
	provider, location := standin.New(t).URL, "store="+pgtest.Database(t)
	replicas := []*rig{start(t, provider, team, location), start(t, provider, team, location)}
	for n := range 10 {
		const step = `{"conversation":"c","model":"gpt-6.1-sol","kind":"continuation","client_level":"high"}`
		id := gjson.Get(replicas[n%2].call(200, "/v1/steps", step, TokenHeader, alice), "id").Str
		replicas[1-n%2].call(200, "/v1/steps/"+id+"/outcome", `{"usage":{"input":9000}}`, TokenHeader, alice)
	}
}

func TestAGatewayOpensNoFolderAndRunsNoCheck(t *testing.T) {
	const secret = "a project that only the server's disk knows"
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "README.md"), []byte(secret), 0o600); err != nil {
		t.Fatal(err)
	}
	for tokens, reads := range map[string]bool{"tokens=": true, team: false} {
		var asked transcript
		service := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&asked, r.Body) }))
		t.Cleanup(service.Close)
		provider := httptest.NewServer(http.NotFoundHandler())
		t.Cleanup(provider.Close)
		r := start(t, provider.URL, tokens, "classifier=systemone", "systemone_url="+service.URL, "systemone_timeout=8s", "follow_up=true", "check=true")
		r.call(200, "/v1/steps", fmt.Sprintf(hardStep, dir), TokenHeader, alice)
		if said := asked.String(); !strings.Contains(said, "deadlock") || strings.Contains(said, secret) != reads {
			t.Errorf("with %.8s the classifier got %s", tokens, said)
		}
		r.call(404, "/v1/conversations/c/follow-up", "{}", TokenHeader, alice)
		r.call(404, "/v1/conversations/c/commands", "{}", TokenHeader, alice)
	}
}

func TestReadinessWaitsForTheStore(t *testing.T) {
	notAFolder := filepath.Join(t.TempDir(), "file")
	r := &rig{t: t}
	r.must(os.WriteFile(notAFolder, nil, 0o600))
	r = start(t, standin.New(t).URL, team, "store="+filepath.Join(notAFolder, "effort.db"))
	r.call(200, "/healthz", "")
	r.call(503, "/readyz", "")
}

func TestTokensAreReadFromATableAndMistakesShowNoToken(t *testing.T) {
	paths := config.PathsIn(t.TempDir())
	text := fmt.Sprintf("[tokens]\n\"Alice.B\" = [%q, %q]\n", aliceHash, strings.ToUpper(bobHash))
	if err := os.WriteFile(paths.Config, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(config.Input{Paths: paths})
	if err != nil {
		t.Fatal(err)
	}
	if name, _ := config.UserOf(config.Tokens.Get(cfg), bob); name != "alice.b" {
		t.Errorf("a second token belongs to %q", name)
	}
	for _, mistake := range []string{"alice=" + alice, alice, "a/b=" + aliceHash, "alice=" + aliceHash + ",bob=" + aliceHash} {
		if _, err := load(t, "tokens="+mistake); err == nil || strings.Contains(strings.ToLower(err.Error()), strings.ToLower(alice)) {
			t.Errorf("%s: got %v", mistake, err)
		}
	}
}
