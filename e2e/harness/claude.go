package harness

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
)

// AnthropicKey is the dummy key that Claude Code is given. Tests can check that it is never stored.
const AnthropicKey = "sk-ant-dummy-00000000000000000000"

// Claude starts the pinned Claude Code. It is a value: Routed and Via return changed copies.
type Claude struct {
	ConfigDir string // $CLAUDE_CONFIG_DIR
	client
}

// Claude returns Claude Code talking straight to the stand-in.
func (w *World) Claude() Claude {
	w.t.Helper()
	w.Need("claude")
	c := Claude{ConfigDir: filepath.Join(w.Home, ".claude"), client: client{w, []string{"claude"}}}
	w.setDefaults(map[string]string{
		"CLAUDE_CONFIG_DIR":                        c.ConfigDir,
		"ANTHROPIC_API_KEY":                        AnthropicKey,
		"ANTHROPIC_BASE_URL":                       w.Provider.URL,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
	})
	// Each key answers one dialog of the first interactive start.
	w.seedFile(filepath.Join(c.ConfigDir, ".claude.json"), w.encode(object{
		"hasCompletedOnboarding": true,
		"customApiKeyResponses":  object{"approved": []string{AnthropicKey[len(AnthropicKey)-20:]}, "rejected": []string{}},
		"projects":               object{w.Project: object{"hasTrustDialogAccepted": true}},
	}))
	return c
}

// Routed returns the client as `effort run FLAGS claude` starts it.
func (c Claude) Routed(flags ...string) Claude {
	c.world.t.Helper()
	c.launch = slices.Concat([]string{c.world.Binary(), "run"}, flags, []string{"claude"})
	return c
}

// Via returns the client with another base URL, such as that of `effort serve`.
func (c Claude) Via(url string) Claude {
	c.launch = append([]string{"env", "ANTHROPIC_BASE_URL=" + url}, c.launch...)
	return c
}

const claudeTools = "--allowedTools=Read,Bash,Agent,Skill"

// Ask runs one headless turn in a new conversation, and fails the test if the client fails.
func (c Claude) Ask(prompt string, args ...string) Result {
	c.world.t.Helper()
	return c.Run(append([]string{"-p", prompt, claudeTools}, args...)...).OK()
}

// Resume is Ask in the latest conversation.
func (c Claude) Resume(prompt string, args ...string) Result {
	c.world.t.Helper()
	return c.Ask(prompt, append([]string{"--continue"}, args...)...)
}

// Terminal starts an interactive session and waits for its prompt.
func (c Claude) Terminal(args ...string) *Terminal {
	c.world.t.Helper()
	// The default mode, auto, needs a verdict on each command that only the real API can give.
	terminal := c.world.Terminal(c.Argv(append([]string{claudeTools, "--permission-mode", "manual"}, args...)...)...)
	terminal.WaitFor("❯")
	return terminal
}

// WithThreads makes the client use message threads, as a server flag does against Anthropic's own host.
func (c Claude) WithThreads() Claude {
	c.launch = append([]string{"env", "_CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL=1", "CLAUDE_CODE_TETHER_LIVE=1"}, c.launch...)
	return c
}

// A ClaudeStream is one process that takes its prompts as lines of JSON.
type ClaudeStream struct {
	pipe
	turns int
}

// Editor starts the client as the VS Code extension does.
func (c Claude) Editor(args ...string) *ClaudeStream {
	c.world.t.Helper()
	argv := c.Argv(append([]string{claudeTools, "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"}, args...)...)
	cmd := c.world.Command(argv[0], argv[1:]...)
	cmd.Env = append(cmd.Env, "CLAUDE_CODE_ENTRYPOINT=claude-vscode")
	return &ClaudeStream{pipe: c.world.startPiped(cmd)}
}

// Ask sends a message of text blocks, and waits for the end of its turn.
func (s *ClaudeStream) Ask(texts ...string) {
	w := s.world
	w.t.Helper()
	var content []object
	for _, text := range texts {
		content = append(content, object{"type": "text", "text": text})
	}
	s.send(object{"type": "user", "message": object{"role": "user", "content": content}})
	s.turns++
	w.Eventually("the turn to end", func() bool {
		return s.Exited() || strings.Count(s.Output(), `"type":"result"`) >= s.turns
	})
}

// Close ends the session, and fails the test if the client fails.
func (s *ClaudeStream) Close() Result {
	s.world.t.Helper()
	return s.pipe.Close().OK()
}

type object = map[string]any

func (w *World) encode(v any) string {
	w.t.Helper()
	data, err := json.Marshal(v)
	w.must(err)
	return string(data)
}
