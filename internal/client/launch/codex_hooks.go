package launch

import (
	"crypto/sha256"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/go-json-experiment/json"

	"effort/internal/support/shellword"
)

// HookVerb is the hidden command that carries a hook's event to a run's socket, and its answer back.
const HookVerb = "hook"

const (
	codexPromptEvent = "UserPromptSubmit"
	codexStopEvent   = "Stop"

	codexHookSeconds = 10
)

// takesHooks is false where nobody reads a hook's message, and where the user's own flags would collide with ours.
func (l codexLine) takesHooks() bool {
	return runtime.GOOS != "windows" && !l.isHeadless() && !l.overrides.hasTable("hooks")
}

// serveCodexHooks returns the flags that give Codex our hooks for one run.
func serveCodexHooks(run *Run, session *codexSession) ([]string, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	socket, err := run.ServeSocket(session)
	if err != nil {
		return nil, err
	}
	// Exit code 2 would block the prompt, and the program can be replaced or deleted while Codex runs.
	return codexHookFlags(shellword.Join(program, HookVerb, socket) + "; exit 0")
}

// codexHookFlags defines a command as a hook and vouches for it. Codex trusts a hook by its place and a hash of
// its definition, so this trusts no other, and nothing is saved.
func codexHookFlags(command string) (flags []string, err error) {
	type object = map[string]any
	quoted, err := json.Marshal(command)
	if err != nil {
		return nil, err
	}
	var trusted []string
	for _, event := range [][2]string{{codexPromptEvent, "user_prompt_submit"}, {codexStopEvent, "stop"}} {
		name, label := event[0], event[1]
		definition, err := json.Marshal(object{
			"event_name": label,
			"hooks":      []object{{"type": "command", "command": command, "timeout": codexHookSeconds, "async": false}},
		}, json.Deterministic(true))
		if err != nil {
			return nil, err
		}
		flags = append(flags, "-c", fmt.Sprintf(`hooks.%s=[{hooks=[{type="command",command=%s,timeout=%d}]}]`, name, quoted, codexHookSeconds))
		trusted = append(trusted, fmt.Sprintf(`"/<session-flags>/config.toml:%s:0:0"={trusted_hash="sha256:%x"}`, label, sha256.Sum256(definition)))
	}
	return append(flags, "-c", "hooks.state={"+strings.Join(trusted, ",")+"}"), nil
}
