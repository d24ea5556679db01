package headless

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"effort/internal/client/launch"
)

func init() {
	drivers["pi"] = driver{
		reserved:   []string{"-c", "--continue", "-r", "--resume", "--session", "--session-id", "--fork", "--no-session", "--mode"},
		allowEdits: "see that its tools include edit and write",
		model:      piModel,
		prepare:    preparePi,
		read:       readPi,
	}
}

// piRedirect is an extension, since pi has no flag or variable for a base URL.
const piRedirect = `export default function (pi) {
  for (const [provider, settings] of Object.entries(%s)) pi.registerProvider(provider, settings);
}
`

func piModel(args []string) string {
	model, _ := takeFlag(args, "--model")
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

func preparePi(t *turn) (launch.Plan, error) {
	args := slices.Concat([]string{"--mode", "json"}, t.run.Args)
	args = withFlag(args, t.Level.String(), "--thinking")
	args = withFlag(args, t.Model, "--model")
	args = withFlag(args, t.Resume.ID, "--session")
	if t.ReadOnly {
		excluded, _ := takeFlag(args, "--exclude-tools", "-xt")
		args = withFlag(args, strings.TrimPrefix(excluded+",edit,write", ","), "--exclude-tools", "-xt")
	}

	redirects := map[string]any{}
	for provider, base := range launch.PiBases(t.run.App.Config()) {
		redirects[provider] = map[string]any{"baseUrl": base, "headers": map[string]string{bypassHeader: "true"}}
	}
	if len(redirects) == 0 {
		return launch.Plan{Args: args}, nil
	}
	dir, err := t.run.Dir()
	if err != nil {
		return launch.Plan{}, err
	}
	extension := filepath.Join(dir, "upstream.js")
	encoded, err := json.Marshal(redirects)
	if err == nil {
		err = os.WriteFile(extension, fmt.Appendf(nil, piRedirect, encoded), 0o600)
	}
	return launch.Plan{Args: append(args, "--extension", extension)}, err
}

func readPi(t *turn, event gjson.Result) {
	kind, message := event.Get("type").Str, event.Get("message")
	if kind == "session" {
		t.reply.Conversation.ID = event.Get("id").Str
	}
	if kind != "message_end" || message.Get("role").Str != "assistant" {
		return
	}
	// pi retries by itself, so only its last reply says how the turn ended.
	if t.failure = ""; message.Get("stopReason").Str == "error" {
		t.failure = cmp.Or(message.Get("errorMessage").Str, "the model call failed")
	}
	var texts []string
	for _, text := range message.Get(`content.#(type=="text")#.text`).Array() {
		texts = append(texts, text.Str)
	}
	t.reply.Answer, t.reply.Model = strings.Join(texts, "\n"), message.Get("model").Str
	cost := message.Get("usage.cost.total").Float()
	t.reply.Unpriced = t.reply.Unpriced || cost == 0 && message.Get("usage.output").Int() > 0
	t.charge(strconv.Itoa(len(t.costs)), cost)
}
