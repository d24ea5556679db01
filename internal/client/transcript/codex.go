package transcript

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/wire"
	"effort/internal/wire/responses"
)

// copyPause is longer than any gap between the rows that a fork copies from its parent, all stamped anew.
// It is the only sign of them in a rollout that does not say where its own rows start.
const copyPause = 500 * time.Millisecond

// codex reads Codex's rollouts. A reply's usage follows its items, before or after the tool results.
type codex struct {
	*thread
	calls waiting[wire.Value]
	// session is the file's own id. scope and counted place a request the same way in every copy.
	session, scope string
	counted        int
	// copying says that the rows are a parent's history, which was paid for there.
	copying bool
	// ownFrom is the ordinal of the first row that is no copy, or zero if the rollout does not say.
	ownFrom int
	// tier is the service tier that the thread asks for.
	tier string
	// total is the running count last seen: Codex repeats it whenever a rate limit moves.
	total step.Usage
	// report is the last account of the rate limits, and limits what it said.
	report []byte
	limits []step.RateLimit
	// unpaired is usage that one kind of row has reported and the other kind is about to repeat.
	unpaired struct {
		usage    step.Usage
		isRecord bool
	}
}

func newCodex(out sink) *codex {
	return &codex{thread: newThread(out, Codex), calls: waiting[wire.Value]{}}
}

func (c *codex) read(r *row) {
	at, payload := r.time("timestamp"), r.inner
	if c.copying {
		c.copying = at.Sub(c.lastEvent) <= copyPause
		if c.ownFrom > 0 {
			c.copying = r.count("ordinal") < c.ownFrom
		}
		c.touch(at)
	}
	switch string(r.get("type").Bytes()) {
	case "session_meta":
		c.readSession(payload, at)
	case "turn_context":
		c.readSettings(payload)
	case "response_item":
		c.readItem(payload, r.get("payload"), at)
	case "token_usage_record":
		c.count(codexUsage(payload.get("usage")), true, at)
	case "compacted":
		c.compact()
	case "event_msg":
		c.readEvent(payload, at)
	}
}

func (c *codex) readSession(meta object, at time.Time) {
	id := meta.text("id")
	if c.session != "" {
		if c.ownFrom == 0 && id != c.session && !c.replied && at.Sub(c.lastEvent) <= copyPause {
			c.copying = true
		}
		return
	}
	c.touch(at)
	c.session, c.scope = id, id
	c.ownFrom = meta.count("subagent_history_start_ordinal")
	c.copying = c.ownFrom > 0
	c.base.Conversation, c.base.Parent, c.base.Dir = cmp.Or(id, c.base.Conversation), meta.text("forked_from_id"), meta.text("cwd")
	if role := meta.get("source").Get("subagent"); role.Present() || meta.is("thread_source", "subagent") {
		spawn := split(role.Get("thread_spawn"))
		c.base.Loop, c.base.Agent, c.base.Parent = step.Subagent, c.base.Conversation, ""
		c.base.AgentType = cmp.Or(meta.text("agent_role"), spawn.text("agent_role"), role.Text())
		c.base.Conversation = cmp.Or(meta.text("parent_thread_id"), spawn.text("parent_thread_id"), c.base.Conversation)
	}
}

func (c *codex) readSettings(context object) {
	mode := split(context.get("collaboration_mode"))
	effort := cmp.Or(context.text("effort"), mode.get("settings").Get("reasoning_effort").Text())
	c.base.Model, c.base.PlanMode = cmp.Or(context.text("model"), c.base.Model), mode.is("mode", "plan")
	c.base.ClientLevel, c.base.SetByHand = level.FromWire(effort), effort == "ultra"
	if c.base.SetByHand {
		c.base.ClientLevel = level.XHigh
	}
}

func (c *codex) readEvent(event object, at time.Time) {
	switch string(event.get("type").Bytes()) {
	case "task_started":
		c.close()
		c.endTurn()
		c.touch(at)
		if turn := event.text("turn_id"); turn != "" && turn != c.scope {
			c.scope, c.counted = turn, 0
		}
	case "thread_settings_applied":
		if c.tier = event.get("thread_settings").Get("service_tier").Text(); c.tier == "default" || c.tier == "auto" {
			c.tier = ""
		}
	case "turn_aborted":
		c.close()
		c.interrupt()
	case "token_count":
		info := split(event.get("info"))
		if total := codexUsage(info.get("total_token_usage")); total == (step.Usage{}) || total != c.total {
			c.total = cmp.Or(total, c.total)
			c.count(codexUsage(info.get("last_token_usage")), false, at)
		}
		if limits := c.limitsOf(event.get("rate_limits"), at); limits != nil && c.open != nil {
			c.open.Outcome.RateLimits = limits
		}
	}
}

// limitsOf reads a report once, as most events repeat the one before.
func (c *codex) limitsOf(report wire.Value, at time.Time) []step.RateLimit {
	if !bytes.Equal(report.Raw, c.report) {
		c.report, c.limits = append(c.report[:0], report.Raw...), codexLimits(split(report), at)
	}
	return c.limits
}

func (c *codex) readItem(item object, whole wire.Value, at time.Time) {
	switch kind := item.text("type"); {
	case item.is("role", "user"):
		c.readUser(responses.ReadUserMessage(whole), at)
	case item.is("role", "assistant"):
		c.reply(at)
		c.say(textOf(item.get("content")))
	case kind == "reasoning":
		c.reply(at)
	case strings.HasSuffix(kind, "_call"):
		c.reply(at)
		if id := item.text("call_id"); id != "" {
			c.calls.put(id, wire.Value{Raw: bytes.Clone(whole.Raw)})
		}
	case strings.HasSuffix(kind, "_output"):
		describe := responses.Tools
		if c.out.evidenceOnly {
			describe = responses.ToolsWithEvidence
		}
		for _, tool := range describe(c.calls.take(item.text("call_id")), whole) {
			c.addTool(tool, at)
		}
	case kind == "agent_message" && c.base.Loop == step.Subagent:
		c.addTyped(textOf(item.get("content")), at)
	case kind == "agent_message":
		c.addNotice(textOf(item.get("content")), at)
	case kind == "configuration_update":
		c.base.ClientLevel = level.FromWire(item.get("reasoning").Get("effort").Text()).Or(c.base.ClientLevel)
	}
}

func (c *codex) readUser(message responses.UserMessage, at time.Time) {
	switch {
	case message.Interruption:
		c.interrupt()
	case message.Notice != "":
		c.addNotice(message.Notice, at)
	case message.Typed && !strings.HasPrefix(message.Text, "<recommended_plugins>"):
		c.addTyped(message.Text, at)
	}
}

func (c *codex) awaitsUsage() bool { return c.open != nil && c.open.key == 0 }

// reply notes an item from the model, which opens a request unless one is under way.
func (c *codex) reply(at time.Time) {
	if !c.awaitsUsage() {
		c.begin(at)
	}
	c.repliedAt(at)
}

func (c *codex) count(usage step.Usage, isRecord bool, at time.Time) {
	if usage.Prompt() == 0 {
		return
	}
	if usage == c.unpaired.usage && isRecord != c.unpaired.isRecord {
		c.unpaired.usage = step.Usage{}
		return
	}
	c.unpaired.usage, c.unpaired.isRecord = usage, isRecord
	if !c.awaitsUsage() {
		// Compaction leaves usage and no items.
		c.beginSide(at)
	}
	c.counted++
	c.open.key = keyOf(Codex, c.scope, strconv.Itoa(c.counted), strconv.Itoa(usage.Prompt()), strconv.Itoa(usage.Output))
	if !c.copying {
		usage.Tier = c.tier
		c.open.Outcome.Usage = usage
	}
}

// codexUsage reads counts whose input includes the cached tokens.
func codexUsage(value wire.Value) step.Usage {
	counts := split(value)
	usage := step.Usage{
		CacheRead:  counts.count("cached_input_tokens"),
		CacheWrite: counts.count("cache_write_input_tokens"),
		Output:     counts.count("output_tokens"),
	}
	usage.Input = max(0, counts.count("input_tokens")-usage.Prompt())
	usage.Reasoning = min(usage.Output, counts.count("reasoning_output_tokens"))
	return usage
}

func codexLimits(report object, at time.Time) (limits []step.RateLimit) {
	const fiveHours, sevenDays = 5 * 60, 7 * 24 * 60
	// Some models have a pool of their own, under the same window lengths.
	if pool := report.text("limit_id"); pool != "" && pool != "codex" {
		return nil
	}
	for _, name := range []string{"primary", "secondary"} {
		window := split(report.get(name))
		if !window.get("used_percent").Present() {
			continue
		}
		// Older versions report a minute too few.
		switch minutes := window.count("window_minutes"); minutes {
		case 0:
		case fiveHours, fiveHours - 1:
			name = "five_hour"
		case sevenDays, sevenDays - 1:
			name = "seven_day"
		default:
			name = strconv.Itoa(minutes) + "_minute"
		}
		limit := step.RateLimit{Window: name, UsedPercent: min(max(window.get("used_percent").Float(), 0), 100), ResetsAt: window.time("resets_at")}
		if seconds := window.count("resets_in_seconds"); seconds > 0 {
			limit.ResetsAt = at.Add(time.Duration(seconds) * time.Second)
		}
		limits = append(limits, limit)
	}
	return limits
}
