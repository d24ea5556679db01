package codex

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"effort/internal/client/codex/habits"
	"effort/internal/client/transcript"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/wire"
	"effort/internal/wire/responses"
)

var transcripts = transcript.Format{
	Locations: func(env transcript.Env) []string {
		home := env.Path("CODEX_HOME", env.Home, ".codex")
		return []string{filepath.Join(home, "sessions"), filepath.Join(home, "archived_sessions")}
	},
	Recognises: func(r *transcript.Row) bool { return r.Get("payload").IsObject() && r.Text("type") != "" },
	NewReader:  newReader,
}

// copyPause is longer than any gap between the rows that a fork copies from its parent, all stamped anew.
// It is the only sign of them in a rollout that does not say where its own rows start.
const copyPause = 500 * time.Millisecond

// reader reads Codex's rollouts. A reply's usage follows its items, before or after the tool results.
type reader struct {
	*transcript.Thread
	calls transcript.Waiting[wire.Value]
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

func newReader(out transcript.Sink) transcript.Reader {
	return &reader{Thread: transcript.NewThread(out), calls: transcript.Waiting[wire.Value]{}}
}

func (c *reader) Read(r *transcript.Row) {
	at, payload := r.Time("timestamp"), r.Inner
	if c.copying {
		c.copying = at.Sub(c.LastEvent) <= copyPause
		if c.ownFrom > 0 {
			c.copying = r.Count("ordinal") < c.ownFrom
		}
		c.Touch(at)
	}
	switch string(r.Get("type").Bytes()) {
	case "session_meta":
		c.readSession(payload, at)
	case "turn_context":
		c.readSettings(payload)
	case "response_item":
		c.readItem(payload, r.Get("payload"), at)
	case "token_usage_record":
		c.countUsage(loggedUsage(payload.Get("usage")), true, at)
	case "compacted":
		c.Compact()
	case "event_msg":
		c.readEvent(payload, at)
	}
}

func (c *reader) readSession(meta transcript.Object, at time.Time) {
	id := meta.Text("id")
	if c.session != "" {
		if c.ownFrom == 0 && id != c.session && !c.Replied && at.Sub(c.LastEvent) <= copyPause {
			c.copying = true
		}
		return
	}
	c.Touch(at)
	c.session, c.scope = id, id
	c.ownFrom = meta.Count("subagent_history_start_ordinal")
	c.copying = c.ownFrom > 0
	c.Base.Conversation, c.Base.Parent, c.Base.Dir = cmp.Or(id, c.Base.Conversation), meta.Text("forked_from_id"), meta.Text("cwd")
	if role := meta.Get("source").Get("subagent"); role.Present() || meta.Is("thread_source", "subagent") {
		spawn := transcript.Split(role.Get("thread_spawn"))
		c.Base.Loop, c.Base.Agent, c.Base.Parent = step.Subagent, c.Base.Conversation, ""
		c.Base.AgentType = cmp.Or(meta.Text("agent_role"), spawn.Text("agent_role"), role.Text())
		c.Base.Conversation = cmp.Or(meta.Text("parent_thread_id"), spawn.Text("parent_thread_id"), c.Base.Conversation)
	}
}

func (c *reader) readSettings(context transcript.Object) {
	mode := transcript.Split(context.Get("collaboration_mode"))
	effort := cmp.Or(context.Text("effort"), mode.Get("settings").Get("reasoning_effort").Text())
	c.Base.Model, c.Base.PlanMode = cmp.Or(context.Text("model"), c.Base.Model), mode.Is("mode", "plan")
	c.Base.ClientLevel, c.Base.SetByHand = level.FromWire(effort), effort == "ultra"
	if c.Base.SetByHand {
		c.Base.ClientLevel = level.XHigh
	}
}

func (c *reader) readEvent(event transcript.Object, at time.Time) {
	switch string(event.Get("type").Bytes()) {
	case "task_started":
		c.Close()
		c.EndTurn()
		c.Touch(at)
		if turn := event.Text("turn_id"); turn != "" && turn != c.scope {
			c.scope, c.counted = turn, 0
		}
	case "thread_settings_applied":
		c.tier = event.Get("thread_settings").Get("service_tier").Text()
	case "turn_aborted":
		c.Close()
		c.Interrupt()
	case "token_count":
		info := transcript.Split(event.Get("info"))
		if total := loggedUsage(info.Get("total_token_usage")); total == (step.Usage{}) || total != c.total {
			switch last := info.Get("last_token_usage"); {
			case last.IsObject():
				c.countUsage(loggedUsage(last), false, at)
			case c.unpaired.isRecord && c.unpaired.usage != (step.Usage{}):
				// The total has grown by what the records gave.
				c.unpaired.usage = step.Usage{}
			default:
				c.countUsage(growth(c.total, total), false, at)
			}
			c.total = cmp.Or(total, c.total)
		}
		if limits := c.limitsOf(event.Get("rate_limits"), at); limits != nil && c.Open != nil {
			c.Open.Outcome.RateLimits = limits
		}
	}
}

// limitsOf reads a report once, as most events repeat the one before.
func (c *reader) limitsOf(report wire.Value, at time.Time) []step.RateLimit {
	if !bytes.Equal(report.Raw, c.report) {
		c.report, c.limits = append(c.report[:0], report.Raw...), loggedLimits(transcript.Split(report), at)
	}
	return c.limits
}

func (c *reader) readItem(item transcript.Object, whole wire.Value, at time.Time) {
	switch kind := item.Text("type"); {
	case item.Is("role", "user"):
		c.readUser(responses.ReadUserMessage(habits.Habits, whole), at)
	case item.Is("role", "assistant"):
		c.reply(at)
		c.Say(transcript.TextOf(item.Get("content")))
	case kind == "reasoning":
		c.reply(at)
	case strings.HasSuffix(kind, "_call"):
		c.reply(at)
		if id := item.Text("call_id"); id != "" {
			c.calls.Put(id, wire.Value{Raw: bytes.Clone(whole.Raw)})
		}
	case strings.HasSuffix(kind, "_output"):
		describe := responses.Tools
		if c.Out.EvidenceOnly {
			describe = responses.ToolsWithEvidence
		}
		for _, tool := range describe(c.calls.Take(item.Text("call_id")), whole) {
			c.AddTool(tool, at)
		}
	case kind == "agent_message" && c.Base.Loop == step.Subagent:
		c.AddTyped(transcript.TextOf(item.Get("content")), at)
	case kind == "agent_message":
		c.AddNotice(transcript.TextOf(item.Get("content")), at)
	case kind == "configuration_update":
		c.Base.ClientLevel = level.FromWire(item.Get("reasoning").Get("effort").Text()).Or(c.Base.ClientLevel)
	}
}

func (c *reader) readUser(message responses.UserMessage, at time.Time) {
	switch {
	case message.Interruption:
		c.Interrupt()
	case message.Notice != "":
		c.AddNotice(message.Notice, at)
	case message.Typed:
		c.AddTyped(message.Text, at)
	}
}

func (c *reader) awaitsUsage() bool { return c.Open != nil && c.Open.Key == 0 }

// reply notes an item from the model, which opens a request unless one is under way.
func (c *reader) reply(at time.Time) {
	if !c.awaitsUsage() {
		c.Begin(at)
	}
	c.RepliedAt(at)
}

func (c *reader) countUsage(usage step.Usage, isRecord bool, at time.Time) {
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
		c.BeginSide(at)
	}
	c.counted++
	c.Open.Key = transcript.KeyOf(c.Out.Client, c.scope, strconv.Itoa(c.counted), strconv.Itoa(usage.Prompt()), strconv.Itoa(usage.Output))
	if !c.copying {
		c.Open.Outcome.Usage = usage.OnTier(c.tier)
	}
}

// loggedUsage reads counts whose input includes the cached tokens.
func loggedUsage(value wire.Value) step.Usage {
	counts := transcript.Split(value)
	usage := step.Usage{
		CacheRead:  counts.Count("cached_input_tokens"),
		CacheWrite: counts.Count("cache_write_input_tokens"),
		Output:     counts.Count("output_tokens"),
	}
	usage.Input = max(0, counts.Count("input_tokens")-usage.Prompt())
	usage.Reasoning = min(usage.Output, counts.Count("reasoning_output_tokens"))
	return usage
}

// growth returns what a running total has gained. One that fell has started again from nothing.
func growth(from, to step.Usage) step.Usage {
	if to.Prompt() < from.Prompt() || to.Output < from.Output {
		return to
	}
	return step.Usage{
		Input: max(0, to.Input-from.Input), CacheWrite: max(0, to.CacheWrite-from.CacheWrite), CacheRead: max(0, to.CacheRead-from.CacheRead),
		Output: to.Output - from.Output, Reasoning: max(0, to.Reasoning-from.Reasoning),
	}
}

func loggedLimits(report transcript.Object, at time.Time) (limits []step.RateLimit) {
	const fiveHours, sevenDays = 5 * 60, 7 * 24 * 60
	// Some models have a pool of their own, under the same window lengths.
	if pool := report.Text("limit_id"); pool != "" && pool != "codex" {
		return nil
	}
	for _, name := range []string{"primary", "secondary"} {
		window := transcript.Split(report.Get(name))
		if !window.Get("used_percent").Present() {
			continue
		}
		// Older versions report a minute too few.
		switch minutes := window.Count("window_minutes"); minutes {
		case 0:
		case fiveHours, fiveHours - 1:
			name = "five_hour"
		case sevenDays, sevenDays - 1:
			name = "seven_day"
		default:
			name = strconv.Itoa(minutes) + "_minute"
		}
		limit := step.RateLimit{Window: name, UsedPercent: min(max(window.Get("used_percent").Float(), 0), 100), ResetsAt: window.Time("resets_at")}
		if seconds := window.Count("resets_in_seconds"); seconds > 0 {
			limit.ResetsAt = at.Add(time.Duration(seconds) * time.Second)
		}
		limits = append(limits, limit)
	}
	return limits
}
