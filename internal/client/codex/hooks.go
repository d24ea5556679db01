package codex

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"runtime"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"effort/internal/client"
	"effort/internal/client/launch"
	"effort/internal/support/shellword"
)

// hookVerb is the hidden command that carries a hook's event to a run's socket, and its answer back.
const hookVerb = "hook"

const (
	promptEvent = "UserPromptSubmit"
	stopEvent   = "Stop"

	hookSeconds = 10
)

// takesHooks is false where nobody reads a hook's message, and where the user's own flags would collide with ours.
func (l commandLine) takesHooks() bool {
	return runtime.GOOS != "windows" && !l.isHeadless() && !l.overrides.hasTable("hooks")
}

// serveHooks returns the flags that give Codex our hooks for one run.
func serveHooks(run *launch.Run, session *hookSession) ([]string, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	socket, err := run.ServeSocket(session)
	if err != nil {
		return nil, err
	}
	// Exit code 2 would block the prompt, and the program can be replaced or deleted while Codex runs.
	return hookFlags(shellword.Join(program, hookVerb, socket) + "; exit 0")
}

// hookFlags defines a command as a hook and vouches for it. Codex trusts a hook by its place and a hash of
// its definition, so this trusts no other, and nothing is saved.
func hookFlags(command string) (flags []string, err error) {
	type object = map[string]any
	quoted, err := json.Marshal(command)
	if err != nil {
		return nil, err
	}
	var trusted []string
	for _, event := range [][2]string{{promptEvent, "user_prompt_submit"}, {stopEvent, "stop"}} {
		name, label := event[0], event[1]
		definition, err := json.Marshal(object{
			"event_name": label,
			"hooks":      []object{{"type": "command", "command": command, "timeout": hookSeconds, "async": false}},
		}, json.Deterministic(true))
		if err != nil {
			return nil, err
		}
		flags = append(flags, "-c", fmt.Sprintf(`hooks.%s=[{hooks=[{type="command",command=%s,timeout=%d}]}]`, name, quoted, hookSeconds))
		trusted = append(trusted, fmt.Sprintf(`"/<session-flags>/config.toml:%s:0:0"={trusted_hash="sha256:%x"}`, label, sha256.Sum256(definition)))
	}
	return append(flags, "-c", "hooks.state={"+strings.Join(trusted, ",")+"}"), nil
}

func newHookCommand(client.Settings) *cobra.Command {
	return &cobra.Command{
		Use:    hookVerb + " SOCKET",
		Short:  "Answer a hook of a Codex that `effort run` started, which starts this itself",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE:   func(cmd *cobra.Command, args []string) error { return relayHook(cmd, args[0]) },
	}
}

func relayHook(cmd *cobra.Command, socket string) error {
	request, err := http.NewRequestWithContext(cmd.Context(), http.MethodPost, "http://localhost/", cmd.InOrStdin())
	if err != nil {
		return err
	}
	transport := http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	answer, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	_, err = io.Copy(cmd.OutOrStdout(), answer.Body)
	return err
}
