package harness

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"effort/internal/testkit/standin"
)

// OpenAIKey is the dummy key that Codex is given. Tests can check that it is never stored.
const OpenAIKey = "sk-dummy-openai-0000000000000000"

// Codex starts the pinned Codex CLI. It is a value: Routed, Via and With return changed copies.
type Codex struct {
	Home string // $CODEX_HOME
	client
}

const codexConfig = `chatgpt_base_url = %q
check_for_update_on_startup = false
sandbox_mode = "danger-full-access"
approval_policy = "never"
analytics.enabled = false
feedback.enabled = false
features.plugins = false

[projects.%q]
trust_level = "trusted"
`

// Codex returns Codex, logged in with an API key, talking straight to the stand-in.
func (w *World) Codex() Codex {
	w.t.Helper()
	return w.codex(w.Provider.URL+"/v1", object{"auth_mode": "apikey", "OPENAI_API_KEY": OpenAIKey})
}

// CodexWithChatGPT is Codex with a made-up ChatGPT login. A world has one login at a time.
func (w *World) CodexWithChatGPT() Codex {
	w.t.Helper()
	part := func(v object) string { return base64.RawURLEncoding.EncodeToString([]byte(w.encode(v))) }
	token := part(object{"alg": "none"}) + "." + part(object{
		"email": "dev@example.com",
		"exp":   time.Now().Add(30 * 24 * time.Hour).Unix(),
		"https://api.openai.com/auth": object{
			"chatgpt_plan_type": "pro", "chatgpt_account_id": standin.ChatGPTAccount, "chatgpt_user_id": "user_dummy",
		},
	}) + ".dummy"
	// On the same origin as chatgpt_base_url, Codex would send its model calls to the workspace's own host.
	origin := strings.Replace(w.Provider.URL, "127.0.0.1", "localhost", 1)
	return w.codex(origin+"/backend-api/codex", object{
		"auth_mode":    "chatgpt",
		"last_refresh": time.Now().UTC(),
		"tokens":       object{"id_token": token, "access_token": token, "refresh_token": "dummy", "account_id": standin.ChatGPTAccount},
	})
}

func (w *World) codex(baseURL string, login object) Codex {
	w.t.Helper()
	w.Need("codex")
	c := Codex{Home: filepath.Join(w.Home, ".codex"), client: client{world: w}}
	w.setDefaults(map[string]string{"CODEX_HOME": c.Home})
	w.seedFile(filepath.Join(c.Home, "config.toml"), fmt.Sprintf(codexConfig, w.Provider.URL+"/backend-api/", w.Project))
	w.WriteFile(filepath.Join(c.Home, "auth.json"), w.encode(login))
	return c.Via(baseURL)
}

// Routed returns the client as `effort run FLAGS codex` starts it, with the stand-in as the upstream.
func (c Codex) Routed(flags ...string) Codex {
	c.world.t.Helper()
	c.launch = slices.Concat([]string{c.world.Binary(), "run"}, c.world.upstreams("openai"), flags, []string{"codex"})
	return c
}

// Via returns the bare client with another base URL, such as that of `effort serve` plus "/v1".
func (c Codex) Via(baseURL string) Codex {
	c.launch = []string{"codex", "-c", fmt.Sprintf("openai_base_url=%q", baseURL)}
	return c
}

// From returns the client as a host starts it from a program that it was pointed at, with nothing added.
func (c Codex) From(program string) Codex {
	c.launch = []string{program}
	return c
}

// With adds settings such as "model_reasoning_effort=high". Call it after Routed or Via.
func (c Codex) With(settings ...string) Codex {
	for _, setting := range settings {
		c.launch = c.Argv("-c", setting)
	}
	return c
}

// Ask runs one headless turn in a new conversation, and fails the test if the client fails.
func (c Codex) Ask(prompt string, args ...string) Result {
	c.world.t.Helper()
	return c.Run(slices.Concat([]string{"exec"}, args, []string{prompt})...).OK()
}

// Resume is Ask in the latest conversation.
func (c Codex) Resume(prompt string, args ...string) Result {
	c.world.t.Helper()
	return c.Ask(prompt, slices.Concat(args, []string{"resume", "--last", "--all"})...)
}

// Terminal starts an interactive session and waits for its prompt.
func (c Codex) Terminal(args ...string) *Terminal {
	c.world.t.Helper()
	terminal := c.world.Terminal(c.Argv(args...)...)
	terminal.WaitFor("›")
	return terminal
}
