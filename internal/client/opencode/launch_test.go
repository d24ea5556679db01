package opencode

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"effort/internal/app"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/testkit/scratch"
)

func TestOpencodeConfigIsReadInLayers(t *testing.T) {
	scratch.Project(t, map[string]string{
		".config/opencode/opencode.json": `{"provider": {"openai": {"options": {"baseURL": "https://global.example.com/v1"}}},
			"agent": {"build": {"model": "openai/gpt-6-astra", "variant": "high"}}}`,
		"project/opencode.jsonc": `{"provider": {"openai": {"options": {"timeout": {env:WAIT}, // "baseURL": "https://old.example.com/v1",
			"baseURL": "https://{env:GATEWAY}/v1"}}}} // mine`,
	})
	t.Setenv("WAIT", "9000")
	t.Setenv("GATEWAY", "example.com")
	c := readConfig(launch.Args{"run", "hi"})
	if c.baseURL("openai") != "https://example.com/v1" || c.variant() != level.High || c.uses("google") || c.notices() != nil {
		t.Errorf("base %q, variant %q, notices %q", c.baseURL("openai"), c.variant(), c.notices())
	}
	for model, want := range map[string]string{"google/gemini-4-neon": "without a variant", "groq/a": "runs unrouted"} {
		if got := readConfig(launch.Args{"run", "-m", model}).notices(); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%s: %q, want %q", model, got, want)
		}
	}
}

func TestOpencodeCountsARunOnAProviderThatItCannotRoute(t *testing.T) {
	scratch.Project(t, map[string]string{"project/opencode.json": `{"provider": {"ollama": {}}}`})
	for model, want := range map[string]int{"groq/a": 1, "ollama/a": 1, "anthropic/a": 0} {
		cfg, err := config.Load(config.Input{Paths: config.PathsIn(t.TempDir()), Environ: []string{"EFFORT_MODE=enforce"}})
		if err != nil {
			t.Fatal(err)
		}
		a := app.Open(cfg, nil)
		run := &launch.Run{App: a, Args: []string{"run", "-m", model}}
		_, err = prepareVersion1(t.Context(), run, readConfig(run.Args))
		counted, notesErr := a.Store.Notes(t.Context(), router.UnroutedPrefix, time.Now())
		run.Close()
		if err := errors.Join(err, notesErr, a.Close()); err != nil || len(counted) != want {
			t.Errorf("%s: counted %d, want %d: %v", model, len(counted), want, err)
		}
	}
}

func TestOpencodeKeepsTheUsersInlineConfig(t *testing.T) {
	got, err := withBaseURLs(`{"share": "a//b", /* mine */"provider": {"openai": {"options": {"apiKey": "{env:K}",}}}}`, map[string]string{"openai": "http://x"})
	if want := `{"share":"a//b","provider":{"openai":{"options":{"apiKey":"{env:K}","baseURL":"http://x"}}}}`; got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := withBaseURLs("share=off", map[string]string{"openai": "http://x"}); err == nil {
		t.Error("text that is not JSON was accepted")
	}
}

func TestOpencode2KeepsAwayFromTheSharedService(t *testing.T) {
	for line, want := range map[string]string{
		"":                          "--standalone",
		"../shop -c":                "--standalone ../shop -c",
		"--prompt run":              "--standalone --prompt run",
		"--log-level info run -- x": "--log-level info run --standalone -- x",
		"mini":                      "mini --standalone",
		"run --standalone x":        "run --standalone x",
		"acp":                       "acp",
		"serve --port 1":            "serve --port 1",
		"service stop":              "no model",
		"service restart":           "outlives",
		"serve --service":           "outlives",
		"pair":                      "outlives",
	} {
		args, err := withPrivateServer(strings.Fields(line))
		if err == nil && strings.Join(args, " ") != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %q, %v, want %q", line, args, err, want)
		}
	}
	if _, err := prepareLaunch(t.Context(), &launch.Run{Args: []string{"run", "--server=http://127.0.0.1:1"}}); err == nil || !strings.Contains(err.Error(), "opencode serve") {
		t.Errorf("--server gives %v", err)
	}
}

func TestOpencode2ConfigGivesTheLevelsAndKeepsItsPlugins(t *testing.T) {
	for _, model := range []string{`"my.host/m#high"`, `{"providerID": "my.host", "model": "m", "variant": "high"}`} {
		scratch.Project(t, map[string]string{"project/opencode.json": `{"agents": {"build": {"model": ` + model + `}},
			"providers": {"my.host": {"package": "aisdk:@ai-sdk/openai-compatible"}}}`})
		c := readConfig(launch.Args{"run", "-m", "my.host/m#low"})
		if c.modelID() != "m" || c.variant() != level.High || c.variantFlag() != level.Low || c.notices() != nil {
			t.Errorf("%s: model %q, variants %q and %q, notices %q", model, c.model(), c.variant(), c.variantFlag(), c.notices())
		}
		c.upstreams = map[string]*url.URL{"openai": {Host: "example.com"}}
		if _, err := c.provider("my.host"); err == nil {
			t.Error("another host's key would go to the openai upstream")
		}
	}
	got, err := withPlugin(`{"plugins": ["mine",]}`, "/p", map[string]string{"port": "1"})
	if want := `{"plugins":["mine",{"options":{"port":"1"},"package":"/p"}]}`; got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestOpencodeSendsAChatGPTLoginWhereItWouldHaveGone(t *testing.T) {
	r := httptest.NewRequest(http.MethodPost, "/responses", nil)
	if r.Header.Set("Authorization", "Bearer sk-dummy"); goesToChatGPT(r, nil) {
		t.Error("an API key goes to chatgpt.com")
	}
	r.Header.Set("Chatgpt-Account-Id", "a")
	if !goesToChatGPT(r, nil) || !goesToChatGPT(r, &url.URL{Path: "/v1"}) || goesToChatGPT(r, &url.URL{Path: "/gateway"}) {
		t.Error("the login should leave only a base URL that ends in /v1")
	}
}
