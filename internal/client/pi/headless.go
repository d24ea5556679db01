package pi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"effort/internal/client/headless"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/router/level"
)

var driver = headless.Driver{
	Reserved:        []string{"-c", "--continue", "-r", "--resume", "--session", "--session-id", "--fork", "--no-session", "--mode"},
	PermissionFiles: []string{".pi/settings.json"},
	AllowEdits:      "see that its tools include edit and write",
	Model:           headlessModel,
	Level:           headlessLevel,
	Resume:          []string{"--session"},
	ResumeHere:      []string{"--fork"},
	Prepare:         prepareHeadless,
	Read:            readEvent,
}

// redirectExtension is an extension, since pi has no flag or variable for a base URL.
const redirectExtension = `export default function (pi) {
  for (const [provider, settings] of Object.entries(%s)) pi.registerProvider(provider, settings);
}
`

func savedSetting(key string) string {
	dir := cmp.Or(os.Getenv("PI_CODING_AGENT_DIR"), launch.InHome(".pi", "agent"))
	return launch.ReadLayers(launch.ParseJSON, filepath.Join(dir, "settings.json")).Get(key).Str
}

// namedModel returns the model's name, and the level that may follow it.
func namedModel(args launch.Args) (model, at string) {
	model, at, _ = strings.Cut(cmp.Or(args.Value("--model"), savedSetting("defaultModel")), ":")
	return model, at
}

func headlessModel(args launch.Args) string {
	model, _ := namedModel(args)
	return model
}

func headlessLevel(args launch.Args, _ string) level.Level {
	_, at := namedModel(args)
	return cmp.Or(level.FromWire(args.Value("--thinking")), level.FromWire(at), level.FromWire(savedSetting("defaultThinkingLevel")))
}

func prepareHeadless(t *headless.Turn) (launch.Plan, error) {
	args := slices.Concat(launch.Args{"--mode", "json"}, t.Run.Args)
	args = args.With(t.Level.String(), "--thinking")
	args = args.With(t.Model, "--model")
	args = args.With(t.Resume.ID, "--session")
	if t.ReadOnly {
		excluded := args.Value("--exclude-tools", "-xt")
		args = args.With(strings.TrimPrefix(excluded+",edit,write", ","), "--exclude-tools", "-xt")
	}

	redirects := map[string]any{}
	for provider, base := range providerBases(config.Upstream.Get(t.Run.App.Config())) {
		redirects[provider] = map[string]any{"baseUrl": base, "headers": map[string]string{headless.BypassHeader: "true"}}
	}
	if len(redirects) == 0 {
		return launch.Plan{Args: args}, nil
	}
	encoded, _ := json.Marshal(redirects) // It holds only text.
	extension, err := t.Run.WriteFile("upstream.js", fmt.Appendf(nil, redirectExtension, encoded))
	return launch.Plan{Args: append(args, "--extension", extension)}, err
}

func readEvent(t *headless.Turn, event gjson.Result) {
	kind, message := event.Get("type").Str, event.Get("message")
	if kind == "session" {
		t.Reply.Conversation.ID = event.Get("id").Str
	}
	if kind != "message_end" || message.Get("role").Str != "assistant" {
		return
	}
	// pi retries by itself, so only its last reply says how the turn ended.
	if t.Failure = ""; message.Get("stopReason").Str == "error" {
		t.Failure = cmp.Or(message.Get("errorMessage").Str, "the model call failed")
	}
	var texts []string
	for _, text := range message.Get(`content.#(type=="text")#.text`).Array() {
		texts = append(texts, text.Str)
	}
	t.Reply.Answer, t.Reply.Model = strings.Join(texts, "\n"), message.Get("model").Str
	cost := message.Get("usage.cost.total").Float()
	t.Reply.Unpriced = t.Reply.Unpriced || cost == 0 && message.Get("usage.output").Int() > 0
	t.Charge(cost)
}
