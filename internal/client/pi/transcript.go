package pi

import (
	"cmp"
	"strings"

	"effort/internal/client/habit"
	"effort/internal/client/pi/habits"
	"effort/internal/client/toolcall"
	"effort/internal/client/transcript"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

var transcripts = transcript.Format{
	Locations: func(env transcript.Env) []string {
		return []string{env.Path("PI_CODING_AGENT_SESSION_DIR", env.Path("PI_CODING_AGENT_DIR", env.Home, ".pi", "agent"), "sessions")}
	},
	Recognises: func(r *transcript.Row) bool {
		return r.Is("type", "session") && r.Get("cwd").Present() || r.Is("type", "message") && r.Inner.Get("role").Present()
	},
	NewReader: newReader,
}

// reader reads pi's sessions. They form a tree, whose branches are taken in the order in which they were written.
type reader struct {
	*transcript.Thread
	calls transcript.Waiting[toolcall.Call]
}

func newReader(out transcript.Sink) transcript.Reader {
	return &reader{Thread: transcript.NewThread(out), calls: transcript.Waiting[toolcall.Call]{}}
}

func (p *reader) Read(r *transcript.Row) {
	switch string(r.Get("type").Bytes()) {
	case "session":
		p.Base.Conversation, p.Base.Dir = cmp.Or(r.Text("id"), p.Base.Conversation), r.Text("cwd")
		p.setLevel(r.Object)
	case "thinking_level_change":
		p.setLevel(r.Object)
	case "model_change":
		p.Base.Model = cmp.Or(r.Text("modelId"), p.Base.Model)
	case "compaction":
		p.readSide(r.Object, r)
		p.Compact()
	case "branch_summary", "usage":
		p.readSide(r.Object, r)
	case "message":
		p.readMessage(r)
	}
}

func (p *reader) setLevel(source transcript.Object) {
	if source.Is("thinkingLevel", "off") {
		p.Base.ClientLevel = level.None
	}
	p.Base.ClientLevel = level.FromWire(source.Text("thinkingLevel")).Or(p.Base.ClientLevel)
}

func (p *reader) readMessage(r *transcript.Row) {
	message, at := r.Inner, r.Time("timestamp")
	switch string(message.Get("role").Bytes()) {
	case "user":
		text := transcript.TextOf(message.Get("content"))
		p.AddTyped(habits.Habits.OwnWords(text), at)
		if strings.HasPrefix(text, habits.SkillOpening) {
			p.Skill = habit.Between(text, habits.SkillOpening, `"`)
		}
	case "toolResult":
		p.readSide(message, r)
		called := p.calls.Take(message.Text("toolCallId"))
		called.Name = cmp.Or(called.Name, message.Text("toolName"))
		called.Status, called.FlagsAll = toolcall.Flag(message.Flag("isError")), true
		p.AddTool(p.Out.Tool(called, message.Get("content")), at)
	case "assistant":
		p.readReply(r)
		if message.Is("stopReason", "aborted") {
			p.Interrupt()
		}
	}
}

// readSide counts what was spent outside the conversation: on a summary, on warming the cache, or inside a tool.
func (p *reader) readSide(source transcript.Object, r *transcript.Row) {
	usage := loggedUsage(source)
	if usage == (step.Usage{}) {
		return
	}
	at := r.Time("timestamp")
	p.BeginSide(at)
	// The log does not say when such a request left. Parallel tools can end together, with equal counts.
	p.Open.Time, p.Open.Duration = at, 0
	p.Open.Key = transcript.KeyOf(transcript.KeyOfReply(p.Out.Client, at, usage).String(), source.Text("toolCallId"))
	p.Open.Outcome.Usage, p.Open.Step.Model = usage, cmp.Or(source.Text("model"), p.Base.Model)
}

func loggedUsage(source transcript.Object) step.Usage {
	counts := transcript.Split(source.Get("usage"))
	usage := step.Usage{
		Input: counts.Count("input"), CacheWrite: counts.Count("cacheWrite"), CacheRead: counts.Count("cacheRead"),
		Output: counts.Count("output"),
	}
	usage.CacheWriteLong = min(usage.CacheWrite, counts.Count("cacheWrite1h"))
	usage.Reasoning = min(usage.Output, counts.Count("reasoning"))
	return usage
}

func (p *reader) readReply(r *transcript.Row) {
	message, usage := r.Inner, loggedUsage(r.Inner)
	if usage == (step.Usage{}) {
		return
	}
	p.setLevel(message)
	p.Base.Model = message.Text("model")
	// The message is stamped as its request leaves, and the row as the reply ends.
	p.Touch(message.Time("timestamp"))
	request := p.Begin(r.Time("timestamp"))
	request.Key, request.Outcome.Usage = transcript.KeyOfReply(p.Out.Client, request.Time, usage), usage
	var texts []string
	transcript.Each(message.Get("content"), func(part transcript.Object) {
		if part.Is("type", "toolCall") {
			p.calls.Put(part.Text("id"), toolcall.New(part.Text("name"), part.Get("arguments")))
		} else if part.Is("type", "text") {
			texts = append(texts, part.Text("text"))
		}
	})
	p.Say(strings.Join(texts, "\n"))
}
