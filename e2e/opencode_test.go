package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

// opencode is slow to start, so each run here checks several things.

func TestOpencodeIsRoutedOverATurnAndAResume(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	scriptFailures(w)
	opencode := w.Opencode()
	// The stand-in is the user's own base URL here, and no upstream is named.
	w.Setenv("OPENCODE_CONFIG_CONTENT", `{"agent": {"build": {"model": "anthropic/claude-opus-5-5", "variant": "high"}}, /* mine */}`)
	w.WriteFile("opencode.jsonc", fmt.Sprintf(`{"provider": {"anthropic": {"options": {"baseURL": %q}}}} // mine`, w.Provider.URL+"/v1"))
	opencode.Started("--mode", "enforce").Ask(codexChore, "--title", "chore")
	opencode.Started("--mode", "shadow").Resume("push it")

	// opencode shows no exit codes, so the failures raise nothing. Shadow mode gives the user's level back.
	w.AssertLevels("low", "low", "low", "high")
	assertLogEqualsWire(t, w, "cold", "none", "none", "in-band")
	w.AssertClean()
}

func TestOpencodeIsRoutedWithAChatGPTLogin(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	scriptFailures(w)
	opencode := w.Opencode()
	w.Unsetenv("OPENAI_API_KEY")
	w.WriteFile(filepath.Join(w.Home, ".local/share/opencode/auth.json"), fmt.Sprintf(
		`{"openai": {"type": "oauth", "access": "dummy", "refresh": "dummy", "expires": 4000000000000, "accountId": %q}}`, standin.ChatGPTAccount))
	w.WriteFile("opencode.json", `{"agent": {"build": {"model": "openai/gpt-6-astra", "variant": "high"}}}`)
	opencode.Routed("--mode", "enforce").Ask(codexChore, "--title", "chore")

	w.AssertLevels("low", "low", "low")
	w.AssertClean()
	assertLogEqualsWire(t, w, "cold", "none", "none")
	if path := w.Provider.Requests().Of(standin.Main)[0].Path; !strings.HasPrefix(path, "/backend-api/codex/") {
		t.Errorf("the login went to %s", path)
	}
}
