package claude

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"effort/internal/client/claude/habits"
	"effort/internal/client/toolcall"
	"effort/internal/client/transcript"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/wire"
	"effort/internal/wire/anthropic"
)

var transcripts = transcript.Format{
	Locations: func(env transcript.Env) []string {
		paths := []string{filepath.Join(env.Path("CLAUDE_CONFIG_DIR", env.Home, ".claude"), "projects")}
		if env.Getenv("CLAUDE_CONFIG_DIR") == "" {
			paths = append(paths, filepath.Join(env.Path("XDG_CONFIG_HOME", env.Home, ".config"), "claude", "projects"))
		}
		return paths
	},
	Recognises: func(r *transcript.Row) bool {
		kind := r.Text("type")
		return kind == "file-history-snapshot" ||
			kind != "" && (r.Get("sessionId").Present() || r.Get("leafUuid").Present() || r.Inner.Is("role", kind))
	},
	NewReader: newReader,
}

// The openings of what Claude Code writes under the user's name.
var (
	loggedNotices    = []string{"<task-notification>", "<teammate-message"}
	commandOutputs   = []string{"<local-command-stdout>", "<local-command-stderr>"}
	loggedInjections = []string{
		"<system-reminder>", "<local-command-caveat>", "<bash-input>", "<bash-stdout>", "<bash-stderr>", "<ide_",
		"<user-prompt-submit-hook>", "Tool loaded.", "This session is being continued from",
	}
)

// reader reads Claude Code's logs. Older versions keep subagents in their parent's file.
type reader struct {
	out     transcript.Sink
	byAgent map[string]*transcript.Thread
	threads []*transcript.Thread
	calls   transcript.Waiting[toolcall.Call]
	// version is the one that wrote the last reply.
	version string
}

func newReader(out transcript.Sink) transcript.Reader {
	return &reader{out: out, byAgent: map[string]*transcript.Thread{}, calls: transcript.Waiting[toolcall.Call]{}}
}

func (c *reader) Read(r *transcript.Row) {
	switch string(r.Get("type").Bytes()) {
	case "assistant":
		c.readReply(r)
	case "user":
		c.readUser(r)
	case "attachment":
		if attachment := transcript.Split(r.Get("attachment")); attachment.Is("type", "queued_command") {
			readLoggedText(c.thread(r), attachment, loggedWords(transcript.TextOf(attachment.Get("prompt"))), r.Time("timestamp"))
		} else if attachment.Is("type", "deferred_tools_delta") || attachment.Is("type", "mcp_instructions_delta") {
			c.thread(r).Retooled = true
		}
	case "system":
		if r.Is("subtype", "compact_boundary") {
			c.thread(r).Compact()
		} else if r.Is("subtype", "local_command") {
			c.thread(r).DropCommand()
		}
	case "progress":
		c.readEcho(r.Get("data"))
	}
}

func (c *reader) Close() {
	for _, t := range c.threads {
		t.Close()
	}
}

func (c *reader) thread(r *transcript.Row) *transcript.Thread {
	var agent string
	if r.Flag("isSidechain") {
		agent = cmp.Or(r.Text("agentId"), "sidechain")
	}
	t := c.byAgent[agent]
	if t == nil {
		t = transcript.NewThread(c.out)
		t.Base.Conversation = cmp.Or(r.Text("sessionId"), t.Base.Conversation)
		if agent != "" {
			t.Base.Loop, t.Base.Agent, t.Base.AgentType = step.Subagent, agent, c.agentType()
		}
		c.byAgent[agent], c.threads = t, append(c.threads, t)
	}
	if t.Base.Dir == "" {
		t.Base.Dir = r.Text("cwd")
	}
	return t
}

// agentType reads the note that lies beside a subagent's file. Without one the type stays unknown.
func (c *reader) agentType() string {
	stem := c.out.Path[:max(0, strings.LastIndex(c.out.Path, ".jsonl"))]
	note, _ := os.ReadFile(stem + ".meta.json")
	return wire.Parse(note).Get("agentType").Text()
}

// readReply reads one content block. Each block of a reply has a row, and repeats the usage so far.
func (c *reader) readReply(r *transcript.Row) {
	usage, cacheSeconds := loggedUsage(r.Inner)
	if usage == (step.Usage{}) {
		return
	}
	t, id, at := c.thread(r), c.key(r.Object, r.Inner, usage), r.Time("timestamp")
	if t.Open == nil || t.Open.Key != id {
		t.Base.Model = r.Inner.Text("model")
		t.Base.ClientLevel = level.FromWire(cmp.Or(r.Text("perTurnEffort"), r.Text("effort")))
		if perTurn := r.Get("perTurnEffort"); len(perTurn.Raw) > 0 {
			t.Base.Wire.InBand = new(perTurn.Present())
		}
		t.Retooled = c.upgraded(r) || t.Retooled || blamesTools(r.Inner.Get("diagnostics"))
		t.Begin(at).Key = id
		if message := r.Inner.Text("id"); message != "" {
			t.Open.Reply = transcript.KeyOf(t.Base.Conversation, message, strconv.Itoa(usage.Prompt()))
		}
	}
	t.RepliedAt(at)
	if outcome := &t.Open.Outcome; usage.Output >= outcome.Usage.Output {
		outcome.Usage, outcome.CacheSeconds = usage, cacheSeconds
	}
	for i, call := range anthropic.NestedCalls(r.Inner.Get("usage").Get("iterations"), t.Open.Outcome.Usage.Tier) {
		t.YieldNested(i, call.Model, call.Usage)
	}
	transcript.Each(r.Inner.Get("content"), func(block transcript.Object) {
		switch string(block.Get("type").Bytes()) {
		case "tool_use":
			c.calls.Put(block.Text("id"), toolcall.New(block.Text("name"), block.Get("input")))
			t.Open.VisibleBytes += len(block.Get("input").Raw)
		case "text":
			text := block.Text("text")
			t.Say(text)
			t.Open.VisibleBytes += len(text)
		case "thinking", "redacted_thinking":
			t.Open.Thought = true
		}
	})
}

// upgraded reports whether another version, with a system prompt of its own, wrote the reply before this one.
func (c *reader) upgraded(r *transcript.Row) bool {
	last := c.version
	c.version = r.Text("version")
	return last != "" && last != c.version
}

// blamesTools reads the API's own account of a cache miss.
func blamesTools(diagnostics wire.Value) bool {
	reason := diagnostics.Get("cache_miss_reason").Get("type").Text()
	return reason == "tools_changed" || reason == "system_changed"
}

func (c *reader) key(outer, message transcript.Object, usage step.Usage) transcript.Key {
	// Behind a gateway there may be no request id, and message ids may recur.
	request := cmp.Or(outer.Text("requestId"), strconv.Itoa(usage.Prompt()))
	return transcript.KeyOf(c.out.Client, cmp.Or(message.Text("id"), outer.Text("uuid"), outer.Text("timestamp")), request)
}

func loggedUsage(message transcript.Object) (usage step.Usage, cacheSeconds int) {
	counts := transcript.Split(message.Get("usage"))
	writes := transcript.Split(counts.Get("cache_creation"))
	usage = step.Usage{
		Input:      counts.Count("input_tokens"),
		CacheWrite: counts.Count("cache_creation_input_tokens"),
		CacheRead:  counts.Count("cache_read_input_tokens"),
		Output:     counts.Count("output_tokens"),
	}
	usage.CacheWriteLong = min(usage.CacheWrite, writes.Count("ephemeral_1h_input_tokens"))
	usage.Reasoning = min(usage.Output, transcript.Split(counts.Get("output_tokens_details")).Count("thinking_tokens"))
	switch {
	case usage.CacheWriteLong > 0:
		cacheSeconds = int(time.Hour.Seconds())
	case writes.Count("ephemeral_5m_input_tokens") > 0:
		cacheSeconds = int((5 * time.Minute).Seconds())
	}
	return usage.OnTier(counts.Text("speed"), counts.Text("service_tier")), cacheSeconds
}

// readEcho notes a subagent's reply in a progress row, which has it before its output was counted.
func (c *reader) readEcho(data wire.Value) {
	if !bytes.Contains(data.Raw, []byte(`"usage"`)) {
		return
	}
	outer := transcript.Split(data.Get("message"))
	message := transcript.Split(outer.Get("message"))
	if usage, _ := loggedUsage(message); usage != (step.Usage{}) {
		c.out.Yield(transcript.Request{Key: c.key(outer, message, usage), Echo: true})
	}
}

func (c *reader) readUser(r *transcript.Row) {
	t, at, content := c.thread(r), r.Time("timestamp"), r.Inner.Get("content")
	if r.Flag("isMeta") || r.Flag("isCompactSummary") {
		t.Touch(at)
		return
	}
	if mode := r.Text("permissionMode"); mode != "" {
		t.Base.PlanMode = mode == "plan"
	}
	var texts []string
	keep := func(text string) {
		words := loggedWords(text)
		if (words != "" || text == "") && !wire.HasPrefix(strings.TrimSpace(words), loggedInjections...) {
			texts = append(texts, words)
		}
	}
	if content.IsString() {
		keep(content.Text())
	}
	results := false
	transcript.Each(content, func(block transcript.Object) {
		switch {
		case block.Is("type", "tool_result"):
			results = true
			called := c.calls.Take(block.Text("tool_use_id"))
			t.Retooled = t.Retooled || called.Name == "ToolSearch"
			called.Status, called.FlagsAll = toolcall.Flag(block.Flag("is_error")), true
			t.AddTool(c.out.Tool(called, block.Get("content")), at)
		case block.Is("type", "text"):
			keep(block.Text("text"))
		default:
			keep("")
		}
	})
	text := strings.TrimSpace(strings.Join(texts, "\n"))
	switch {
	case strings.HasPrefix(text, "[Request interrupted"):
		t.Interrupt()
	case wire.HasPrefix(text, commandOutputs...):
		t.DropCommand()
	case !results && len(texts) > 0:
		t.EndTurn()
		t.Approved = r.Get("planContent").Present()
		readLoggedText(t, r.Object, text, at)
	}
}

// loggedWords keeps the envelopes that say what a whole row is.
func loggedWords(text string) string {
	if start := strings.TrimSpace(text); wire.HasPrefix(start, commandOutputs...) || wire.HasPrefix(start, loggedNotices...) {
		return text
	}
	return habits.Habits.OwnWords(text)
}

// readLoggedText sorts a prompt from a notification, and gives a slash command the form that it was typed in.
func readLoggedText(t *transcript.Thread, source transcript.Object, text string, at time.Time) {
	origin := cmp.Or(source.Get("origin").Get("kind").Text(), source.Text("turnOrigin"), source.Text("commandMode"))
	switch {
	case origin == "task-notification" || origin == "task_notification" || wire.HasPrefix(text, loggedNotices...):
		t.AddNotice(text, at)
	case wire.HasPrefix(text, "<command-name>", "<command-message>"):
		name := strings.TrimPrefix(tagged(text, "command-name"), "/")
		t.AddTyped(strings.TrimSpace("/"+name+" "+tagged(text, "command-args")), at)
		t.Skill = name
	default:
		t.AddTyped(text, at)
	}
}

func tagged(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inside, _, _ := strings.Cut(rest, "</"+tag+">")
	return inside
}
