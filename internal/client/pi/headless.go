package pi

import (
	"bytes"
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
)

var driver = headless.Driver{
	Reserved:   []string{"-c", "--continue", "-r", "--resume", "--session", "--session-id", "--fork", "--no-session", "--mode"},
	AllowEdits: "see that its tools include edit and write",
	Model:      headlessModel,
	Prepare:    prepareHeadless,
	Read:       readEvent,
}

// redirectExtension is an extension, since pi has no flag or variable for a base URL.
const redirectExtension = `export default function (pi) {
  for (const [provider, settings] of Object.entries(%s)) pi.registerProvider(provider, settings);
}
`

func headlessModel(args []string) string {
	model, _ := headless.TakeFlag(args, "--model")
	if model == "" {
		home, _ := os.UserHomeDir()
		dir := cmp.Or(os.Getenv("PI_CODING_AGENT_DIR"), filepath.Join(home, ".pi", "agent"))
		settings, _ := os.ReadFile(filepath.Join(dir, "settings.json")) // pi reports its own unreadable settings.
		model = gjson.GetBytes(bytes.TrimPrefix(settings, []byte("\ufeff")), "defaultModel").Str
	}
	// A level may follow the name.
	model, _, _ = strings.Cut(model, ":")
	return model
}

func prepareHeadless(t *headless.Turn) (launch.Plan, error) {
	args := slices.Concat([]string{"--mode", "json"}, t.Run.Args)
	args = headless.WithFlag(args, t.Level.String(), "--thinking")
	args = headless.WithFlag(args, t.Model, "--model")
	args = headless.WithFlag(args, t.Resume.ID, "--session")
	if t.ReadOnly {
		excluded, _ := headless.TakeFlag(args, "--exclude-tools", "-xt")
		args = headless.WithFlag(args, strings.TrimPrefix(excluded+",edit,write", ","), "--exclude-tools", "-xt")
	}

	redirects := map[string]any{}
	for provider, base := range providerBases(config.Upstream.Get(t.Run.App.Config())) {
		redirects[provider] = map[string]any{"baseUrl": base, "headers": map[string]string{headless.BypassHeader: "true"}}
	}
	if len(redirects) == 0 {
		return launch.Plan{Args: args}, nil
	}
	dir, err := t.Run.Dir()
	if err != nil {
		return launch.Plan{}, err
	}
	extension := filepath.Join(dir, "upstream.js")
	encoded, err := json.Marshal(redirects)
	if err == nil {
		err = os.WriteFile(extension, fmt.Appendf(nil, redirectExtension, encoded), 0o600)
	}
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
