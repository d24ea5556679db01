package transcript

import (
	"cmp"
	"strings"

	"effort/internal/client/toolcall"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

// pi reads pi's sessions. They form a tree, whose branches are taken in the order in which they were written.
type pi struct {
	*thread
	calls waiting[toolcall.Call]
}

func newPi(out sink) *pi { return &pi{thread: newThread(out, Pi), calls: waiting[toolcall.Call]{}} }

func (p *pi) read(r *row) {
	switch string(r.get("type").Bytes()) {
	case "session":
		p.base.Conversation, p.base.Dir = cmp.Or(r.text("id"), p.base.Conversation), r.text("cwd")
		p.setLevel(r.object)
	case "thinking_level_change":
		p.setLevel(r.object)
	case "compaction":
		p.compact()
	case "message":
		p.readMessage(r)
	}
}

func (p *pi) setLevel(source object) {
	if source.is("thinkingLevel", "off") {
		p.base.ClientLevel = level.None
	}
	p.base.ClientLevel = level.FromWire(source.text("thinkingLevel")).Or(p.base.ClientLevel)
}

func (p *pi) readMessage(r *row) {
	message, at := r.inner, r.time("timestamp")
	switch string(message.get("role").Bytes()) {
	case "user":
		p.addTyped(textOf(message.get("content")), at)
	case "toolResult":
		called := p.calls.take(message.text("toolCallId"))
		called.Name = cmp.Or(called.Name, message.text("toolName"))
		called.Status, called.FlagsAll = toolcall.Flag(message.flag("isError")), true
		p.addTool(finish(p.out, called, message.get("content")), at)
	case "assistant":
		p.readReply(r)
		if message.is("stopReason", "aborted") {
			p.interrupt()
		}
	}
}

func (p *pi) readReply(r *row) {
	message, counts := r.inner, split(r.inner.get("usage"))
	usage := step.Usage{
		Input: counts.count("input"), CacheWrite: counts.count("cacheWrite"), CacheRead: counts.count("cacheRead"),
		Output: counts.count("output"),
	}
	usage.CacheWriteLong = min(usage.CacheWrite, counts.count("cacheWrite1h"))
	usage.Reasoning = min(usage.Output, counts.count("reasoning"))
	if usage == (step.Usage{}) {
		return
	}
	p.setLevel(message)
	p.base.Model = message.text("model")
	// The message is stamped as its request leaves, and the row as the reply ends.
	p.touch(message.time("timestamp"))
	request := p.begin(r.time("timestamp"))
	request.key, request.Outcome.Usage = keyOfReply(Pi, request.Time, usage), usage
	var texts []string
	each(message.get("content"), func(part object) {
		if part.is("type", "toolCall") {
			p.calls.put(part.text("id"), toolcall.New(part.text("name"), part.get("arguments")))
		} else if part.is("type", "text") {
			texts = append(texts, part.text("text"))
		}
	})
	p.say(strings.Join(texts, "\n"))
}
