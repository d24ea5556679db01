package harness

import (
	"path/filepath"
	"slices"
)

// GeminiKey is the dummy key for Google's API. Tests can check that it is never stored.
const GeminiKey = "dummy-gemini-0000000000000000"

// A client is a way to start a coding agent in a world.
type client struct {
	world  *World
	launch []string // the command line before the client's own arguments
}

// Argv is the whole command line for the given client arguments.
func (c client) Argv(args ...string) []string { return slices.Concat(c.launch, args) }

// Run runs the client with exactly these arguments.
func (c client) Run(args ...string) Result {
	c.world.t.Helper()
	return c.world.Run(c.launch[0], c.Argv(args...)[1:]...)
}

// An Agent starts the pinned pi, Gemini CLI or opencode. It is a value: Routed and Started return changed copies.
type Agent struct {
	// Settings is the path of the client's own settings file.
	Settings string

	client
	name string
	// headless comes before a prompt, and resume continues the latest conversation.
	headless, resume []string
}

func (w *World) agent(name, settings string, headless, resume []string) Agent {
	w.t.Helper()
	w.Need("node")
	w.Need(name)
	return Agent{Settings: filepath.Join(w.Home, settings), client: client{w, []string{name}}, name: name, headless: headless, resume: resume}
}

// Pi returns pi with a dummy key for each provider. Only a routed pi reaches the stand-in.
func (w *World) Pi() Agent {
	w.t.Helper()
	w.setDefaults(map[string]string{
		"PI_OFFLINE": "1", "PI_TELEMETRY": "0", "PI_SKIP_VERSION_CHECK": "1",
		"ANTHROPIC_API_KEY": AnthropicKey, "OPENAI_API_KEY": OpenAIKey, "GEMINI_API_KEY": GeminiKey,
	})
	return w.agent("pi", ".pi/agent/settings.json", []string{"--print"}, []string{"--continue"})
}

// Gemini returns Gemini CLI with an API key, and the stand-in as the user's own base URL.
func (w *World) Gemini() Agent {
	w.t.Helper()
	w.setDefaults(map[string]string{
		"GEMINI_API_KEY": GeminiKey, "GOOGLE_GEMINI_BASE_URL": w.Provider.URL,
		"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true",
	})
	a := w.agent("gemini", ".gemini/settings.json", []string{"--yolo", "--prompt"}, []string{"--resume", "latest"})
	w.seedFile(a.Settings, GeminiSettings("gemini-api-key"))
	return a
}

// GeminiSettings is a settings file that selects a way to log in, and keeps the client off the network.
func GeminiSettings(login string) string {
	return `{"security": {"auth": {"selectedType": "` + login + `"}}, "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}}`
}

// Opencode returns opencode with dummy keys. Only a routed one reaches the stand-in.
func (w *World) Opencode() Agent {
	w.t.Helper()
	w.setDefaults(map[string]string{
		"ANTHROPIC_API_KEY": AnthropicKey, "OPENAI_API_KEY": OpenAIKey, "GOOGLE_GENERATIVE_AI_API_KEY": GeminiKey,
		"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
		"npm_config_offline": "true",
	})
	a := w.agent("opencode", ".config/opencode/opencode.json", []string{"run"}, []string{"--continue"})
	w.seedFile(a.Settings, `{"share": "disabled", "permission": "allow", "snapshot": false}`)
	return a
}

// Opencode2 is Opencode for version 2, and stops its background service when the test ends. The service gets
// a free port, since its stock one is shared by the whole machine.
func (w *World) Opencode2() Agent {
	w.t.Helper()
	w.Swap("opencode", "opencode-2")
	w.Swap("opencode2", "opencode-2")
	// A subagent would otherwise run on a free model at opencode's own host.
	w.setDefaults(map[string]string{"OPENCODE_DISABLE_FREE_MODELS": "1"})
	a := w.Opencode()
	a.Run("service", "set", "port", w.freePort()).OK()
	w.t.Cleanup(func() { a.Run("service", "stop").OK() })
	return a
}

// Routed returns the client as `effort run FLAGS CLIENT` starts it, with the stand-in as every upstream.
func (a Agent) Routed(flags ...string) Agent {
	a.world.t.Helper()
	return a.Started(slices.Concat(a.world.upstreams("anthropic", "openai", "gemini"), flags)...)
}

// Started is Routed with no upstream setting, so that the client's own base URLs count.
func (a Agent) Started(flags ...string) Agent {
	a.world.t.Helper()
	a.launch = slices.Concat([]string{a.world.Binary(), "run"}, flags, []string{a.name})
	return a
}

// Ask runs one headless turn in a new conversation, and fails the test if the client fails.
func (a Agent) Ask(prompt string, args ...string) Result {
	a.world.t.Helper()
	return a.Run(slices.Concat(a.headless, []string{prompt}, args)...).OK()
}

// Resume is Ask in the latest conversation.
func (a Agent) Resume(prompt string, args ...string) Result {
	a.world.t.Helper()
	return a.Ask(prompt, slices.Concat(args, a.resume)...)
}
