package transcript

import (
	"bytes"
	"cmp"
	"os"
	"strconv"
	"strings"
	"time"

	"effort/internal/client/toolcall"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/wire"
	"effort/internal/wire/dialog"
)

// The openings of what Claude Code writes under the user's name.
var (
	claudeNotices  = []string{"<task-notification>", "<teammate-message"}
	claudeInjected = []string{
		"<system-reminder>", "<local-command-caveat>", "<bash-input>", "<bash-stdout>", "<bash-stderr>", "<ide_",
		"<user-prompt-submit-hook>", "Tool loaded.", "This session is being continued from",
	}
)

// claude reads Claude Code's logs. Older versions keep subagents in their parent's file.
type claude struct {
	out     sink
	byAgent map[string]*thread
	threads []*thread
	calls   waiting[toolcall.Call]
	// counted is the last usage that was read, and what it said.
	counted struct {
		raw          []byte
		usage        step.Usage
		cacheSeconds int
	}
}

func newClaude(out sink) *claude {
	return &claude{out: out, byAgent: map[string]*thread{}, calls: waiting[toolcall.Call]{}}
}

func (c *claude) read(r *row) {
	switch string(r.get("type").Bytes()) {
	case "assistant":
		c.readReply(r)
	case "user":
		c.readUser(r)
	case "attachment":
		if attachment := split(r.get("attachment")); attachment.is("type", "queued_command") {
			readClaudeText(c.thread(r), attachment, dialog.Unwrap(textOf(attachment.get("prompt"))), r.time("timestamp"))
		}
	case "system":
		if r.is("subtype", "compact_boundary") {
			c.thread(r).compact()
		} else if r.is("subtype", "local_command") {
			dropCommand(c.thread(r))
		}
	case "progress":
		c.readEcho(r.get("data"))
	}
}

func (c *claude) close() {
	for _, t := range c.threads {
		t.close()
	}
}

func (c *claude) thread(r *row) *thread {
	var agent string
	if r.flag("isSidechain") {
		agent = cmp.Or(r.text("agentId"), "sidechain")
	}
	t := c.byAgent[agent]
	if t == nil {
		t = newThread(c.out, Claude)
		t.base.Conversation = cmp.Or(r.text("sessionId"), t.base.Conversation)
		if agent != "" {
			t.base.Loop, t.base.Agent, t.base.AgentType = step.Subagent, agent, c.agentType()
		}
		c.byAgent[agent], c.threads = t, append(c.threads, t)
	}
	if t.base.Dir == "" {
		t.base.Dir = r.text("cwd")
	}
	return t
}

// agentType reads the note that lies beside a subagent's file. Without one the type stays unknown.
func (c *claude) agentType() string {
	stem := c.out.path[:max(0, strings.LastIndex(c.out.path, ".jsonl"))]
	note, _ := os.ReadFile(stem + ".meta.json")
	return wire.Parse(note).Get("agentType").Text()
}

// readReply reads one content block. Each block of a reply has a row, and repeats the usage so far.
func (c *claude) readReply(r *row) {
	if raw := r.inner.get("usage").Raw; !bytes.Equal(raw, c.counted.raw) {
		c.counted.raw = append(c.counted.raw[:0], raw...)
		c.counted.usage, c.counted.cacheSeconds = claudeUsage(r.inner)
	}
	usage, cacheSeconds := c.counted.usage, c.counted.cacheSeconds
	if usage == (step.Usage{}) {
		return
	}
	t, id, at := c.thread(r), claudeKey(r.object, r.inner, usage), r.time("timestamp")
	if t.open == nil || t.open.key != id {
		t.base.Model = r.inner.text("model")
		t.base.ClientLevel = level.FromWire(cmp.Or(r.text("perTurnEffort"), r.text("effort")))
		if perTurn := r.get("perTurnEffort"); len(perTurn.Raw) > 0 {
			t.base.Wire.InBand = new(perTurn.Present())
		}
		t.begin(at).key = id
	}
	t.repliedAt(at)
	if outcome := &t.open.Outcome; usage.Output >= outcome.Usage.Output {
		outcome.Usage, outcome.CacheSeconds = usage, cacheSeconds
	}
	t.yieldNested(r.inner)
	each(r.inner.get("content"), func(block object) {
		switch string(block.get("type").Bytes()) {
		case "tool_use":
			c.calls.put(block.text("id"), toolcall.New(block.text("name"), block.get("input")))
			t.open.VisibleBytes += len(block.get("input").Raw)
		case "text":
			text := block.text("text")
			t.say(text)
			t.open.VisibleBytes += len(text)
		case "thinking", "redacted_thinking":
			t.open.Thought = true
		}
	})
}

func claudeKey(outer, message object, usage step.Usage) key {
	// Behind a gateway there may be no request id, and message ids may recur.
	request := cmp.Or(outer.text("requestId"), strconv.Itoa(usage.Prompt()))
	return keyOf(Claude, cmp.Or(message.text("id"), outer.text("uuid"), outer.text("timestamp")), request)
}

func claudeUsage(message object) (usage step.Usage, cacheSeconds int) {
	counts := split(message.get("usage"))
	writes := split(counts.get("cache_creation"))
	usage = step.Usage{
		Input:      counts.count("input_tokens"),
		CacheWrite: counts.count("cache_creation_input_tokens"),
		CacheRead:  counts.count("cache_read_input_tokens"),
		Output:     counts.count("output_tokens"),
	}
	usage.CacheWriteLong = min(usage.CacheWrite, writes.count("ephemeral_1h_input_tokens"))
	usage.Reasoning = min(usage.Output, split(counts.get("output_tokens_details")).count("thinking_tokens"))
	switch {
	case usage.CacheWriteLong > 0:
		cacheSeconds = int(time.Hour.Seconds())
	case writes.count("ephemeral_5m_input_tokens") > 0:
		cacheSeconds = int((5 * time.Minute).Seconds())
	}
	return usage.OnTier(counts.text("speed"), counts.text("service_tier")), cacheSeconds
}

// readEcho notes a subagent's reply in a progress row, which has it before its output was counted.
func (c *claude) readEcho(data wire.Value) {
	if !bytes.Contains(data.Raw, []byte(`"usage"`)) {
		return
	}
	outer := split(data.Get("message"))
	message := split(outer.get("message"))
	if usage, _ := claudeUsage(message); usage != (step.Usage{}) {
		c.out.yield(Request{key: claudeKey(outer, message, usage), echo: true})
	}
}

func (c *claude) readUser(r *row) {
	t, at, content := c.thread(r), r.time("timestamp"), r.inner.get("content")
	if r.flag("isMeta") || r.flag("isCompactSummary") {
		t.touch(at)
		return
	}
	if mode := r.text("permissionMode"); mode != "" {
		t.base.PlanMode = mode == "plan"
	}
	var texts []string
	keep := func(text string) {
		words := dialog.Unwrap(text)
		if (words != "" || text == "") && !hasAnyPrefix(strings.TrimSpace(words), claudeInjected...) {
			texts = append(texts, words)
		}
	}
	if content.IsString() {
		keep(content.Text())
	}
	results := false
	each(content, func(block object) {
		switch {
		case block.is("type", "tool_result"):
			results = true
			called := c.calls.take(block.text("tool_use_id"))
			called.Status, called.FlagsAll = toolcall.Flag(block.flag("is_error")), true
			t.addTool(finish(c.out, called, block.get("content")), at)
		case block.is("type", "text"):
			keep(block.text("text"))
		default:
			keep("")
		}
	})
	text := strings.TrimSpace(strings.Join(texts, "\n"))
	switch {
	case strings.HasPrefix(text, "[Request interrupted"):
		t.interrupt()
	case hasAnyPrefix(text, "<local-command-stdout>", "<local-command-stderr>"):
		dropCommand(t)
	case !results && len(texts) > 0:
		t.endTurn()
		t.approved = r.get("planContent").Present()
		readClaudeText(t, r.object, text, at)
	}
}

// readClaudeText sorts a prompt from a notification, and gives a slash command the form that it was typed in.
func readClaudeText(t *thread, source object, text string, at time.Time) {
	origin := cmp.Or(source.get("origin").Get("kind").Text(), source.text("turnOrigin"), source.text("commandMode"))
	switch {
	case origin == "task-notification" || origin == "task_notification" || hasAnyPrefix(text, claudeNotices...):
		t.addNotice(text, at)
	case hasAnyPrefix(text, "<command-name>", "<command-message>"):
		name := strings.TrimPrefix(tagged(text, "command-name"), "/")
		t.addTyped(strings.TrimSpace("/"+name+" "+tagged(text, "command-args")), at)
		t.skill = name
	default:
		t.addTyped(text, at)
	}
}

// dropCommand forgets a slash command that the client answered by itself.
func dropCommand(t *thread) {
	if last := len(t.typed) - 1; last >= 0 && t.skill != "" && strings.HasPrefix(t.typed[last], "/"+t.skill) {
		t.typed, t.skill = t.typed[:last], ""
	}
}

func tagged(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inside, _, _ := strings.Cut(rest, "</"+tag+">")
	return inside
}
