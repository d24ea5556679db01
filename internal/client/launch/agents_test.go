package launch

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"effort/internal/app"
	"effort/internal/config"
	"effort/internal/router"
	"effort/internal/router/level"
)

// inScratchProject empties the environment, and writes files under a home whose folder "project" is the working one.
func inScratchProject(t *testing.T, files map[string]string) {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "" && name != "TMPDIR" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH", filepath.Join(home, "none"))
	files["project/.git/HEAD"] = ""
	for name, text := range files {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(home, "project"))
}

func TestGeminiStartsUnroutedWhereABaseURLWouldBreakIt(t *testing.T) {
	const settings = ".gemini/settings.json"
	const saved = "\ufeff{ // mine\r\n\"security\": {\"auth\": {\"selectedType\": \"gemini-api-key\",},}}"
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"saved login":       {map[string]string{settings: saved}, ""},
		"only a key":        {map[string]string{".env": "GEMINI_API_KEY=dummy"}, "selectedType"},
		"login by variable": {map[string]string{".gemini/.env": "export GOOGLE_GENAI_USE_VERTEXAI='true' # work"}, ""},
		"sandbox":           {map[string]string{settings: saved, "project/" + settings: `{"tools": {"sandbox": "docker"}}`}, "sandbox"},
	} {
		t.Run(name, func(t *testing.T) {
			inScratchProject(t, c.files)
			setup := readGeminiSetup(arguments{"-p", "hi"})
			err := setup.obstacle()
			if err == nil && setup.lacksLogin() {
				err = setup.checkLoginOverride(t.Context(), "a-client-with-no-version")
			}
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestGeminiTakesABaseURLFromTheUsersOwnDotenvAlone(t *testing.T) {
	for path, own := range map[string]bool{".gemini/.env": true, "project/.env": false} {
		inScratchProject(t, map[string]string{path: "GOOGLE_GEMINI_BASE_URL = \"https://gateway.example.com/g\"\r\n"})
		if setup := readGeminiSetup(nil); setup.ownDotenv != own || setup.getenv(geminiBases[0]) != "https://gateway.example.com/g" {
			t.Errorf("%s: %+v", path, setup)
		}
	}
}

func TestPiReadsALevelAndUpstreamsAsTyped(t *testing.T) {
	for line, want := range map[string]level.Level{
		"--thinking high": level.High, "--model openai/gpt-6.2-sol:xhigh": level.XHigh, "--model qwen:7b": level.Unset, "-- --thinking low": level.Unset,
	} {
		if got := piLevelFlag(strings.Fields(line)); got != want {
			t.Errorf("%s gives %q, want %q", line, got, want)
		}
	}
	got := piBases(map[string]*url.URL{"openai": {Scheme: "https", Host: "example.com", Path: "/a/v1"}})
	if diff := cmp.Diff(map[string]string{"openai": "https://example.com/a/v1", "openai-codex": "https://example.com/a/backend-api"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestOpencodeConfigIsReadInLayers(t *testing.T) {
	inScratchProject(t, map[string]string{
		".config/opencode/opencode.json": `{"provider": {"openai": {"options": {"baseURL": "https://global.example.com/v1"}}},
			"agent": {"build": {"model": "openai/gpt-6-astra", "variant": "high"}}}`,
		"project/opencode.jsonc": `{"provider": {"openai": {"options": {"baseURL": "https://{env:GATEWAY}/v1"}}}} // mine`,
	})
	t.Setenv("GATEWAY", "example.com")
	c := readOpencodeConfig(arguments{"run", "hi"})
	if c.baseURL("openai") != "https://example.com/v1" || c.variant() != level.High || c.uses("google") || c.notices() != nil {
		t.Errorf("base %q, variant %q, notices %q", c.baseURL("openai"), c.variant(), c.notices())
	}
	for model, want := range map[string]string{"google/gemini-4-neon": "without a variant", "groq/a": "runs unrouted"} {
		if got := readOpencodeConfig(arguments{"run", "-m", model}).notices(); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%s: %q, want %q", model, got, want)
		}
	}
}

func TestOpencodeCountsARunOnAProviderThatItCannotRoute(t *testing.T) {
	inScratchProject(t, map[string]string{"project/opencode.json": `{"provider": {"ollama": {}}}`})
	for model, want := range map[string]int{"groq/a": 1, "ollama/a": 1, "anthropic/a": 0} {
		cfg, err := config.Load(config.Input{Paths: config.PathsIn(t.TempDir()), Environ: []string{"EFFORT_MODE=enforce"}})
		if err != nil {
			t.Fatal(err)
		}
		a, err := app.Open(cfg, nil)
		if err != nil {
			t.Fatal(err)
		}
		run := &Run{App: a, Args: []string{"run", "-m", model}}
		_, err = prepareOpencode1(t.Context(), run, readOpencodeConfig(run.Args))
		counted, notesErr := a.Store.Notes(t.Context(), router.UnroutedPrefix, time.Now())
		run.Close()
		if err := errors.Join(err, notesErr, a.Close()); err != nil || len(counted) != want {
			t.Errorf("%s: counted %d, want %d: %v", model, len(counted), want, err)
		}
	}
}

func TestOpencodeKeepsTheUsersInlineConfig(t *testing.T) {
	got, err := withBaseURLs(`{"share": "a//b", /* mine */"provider": {"openai": {"options": {"apiKey": "{env:K}",}}}}`, map[string]string{"openai": "http://x"})
	if want := `{"share": "a//b", "provider": {"openai": {"options": {"apiKey": "{env:K}","baseURL":"http://x"}}}}`; got != want || err != nil {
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
	if _, err := prepareOpencode(t.Context(), &Run{Args: []string{"run", "--server=http://127.0.0.1:1"}}); err == nil || !strings.Contains(err.Error(), "opencode serve") {
		t.Errorf("--server gives %v", err)
	}
}

func TestOpencode2ConfigGivesTheLevelsAndKeepsItsPlugins(t *testing.T) {
	for _, model := range []string{`"my.host/m#high"`, `{"providerID": "my.host", "model": "m", "variant": "high"}`} {
		inScratchProject(t, map[string]string{"project/opencode.json": `{"agents": {"build": {"model": ` + model + `}},
			"providers": {"my.host": {"package": "aisdk:@ai-sdk/openai-compatible"}}}`})
		c := readOpencodeConfig(arguments{"run", "-m", "my.host/m#low"})
		if c.modelID() != "m" || c.variant() != level.High || c.variantFlag() != level.Low || c.notices() != nil {
			t.Errorf("%s: model %q, variants %q and %q, notices %q", model, c.model(), c.variant(), c.variantFlag(), c.notices())
		}
		c.upstreams = map[string]*url.URL{"openai": {Host: "example.com"}}
		if _, err := c.provider("my.host"); err == nil {
			t.Error("another host's key would go to the openai upstream")
		}
	}
	got, err := withPlugin(`{"plugins": ["mine",]}`, "/p", map[string]string{"port": "1"})
	if want := `{"plugins": ["mine",{"options":{"port":"1"},"package":"/p"}]}`; got != want || err != nil {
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
