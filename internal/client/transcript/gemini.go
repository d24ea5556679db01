package transcript

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"effort/internal/client/gemini/habits"
	"effort/internal/client/toolcall"
	"effort/internal/router/step"
	"effort/internal/wire"
)

// geminiInjected opens what Gemini CLI writes under the user's name.
var geminiInjected = []string{
	"<session_context>", "<loaded_context>", "<hook_context>", "<state_snapshot>", "You have stopped calling tools",
	"Please continue.", "System: ", "Here is the user's editor context",
}

// gemini reads Gemini CLI's chats. A message is written again, under the same id, each time that it grows.
type gemini struct {
	*thread
	// latest is the newest version of the newest message, which is read once another follows.
	latest   []byte
	latestID string
	done     map[key]bool
}

func newGemini(out sink) *gemini {
	g := &gemini{thread: newThread(out, Gemini), done: map[key]bool{}}
	// The project's folder is named above the chats, and a subagent's chat lies in a folder named for its parent.
	chats := filepath.Dir(out.path)
	if filepath.Base(filepath.Dir(chats)) == "chats" {
		chats = filepath.Dir(chats)
	}
	root, _ := os.ReadFile(filepath.Join(chats, "..", ".project_root"))
	g.base.Dir = strings.TrimSpace(string(root))
	return g
}

func (g *gemini) read(r *row) {
	if id := r.text("sessionId"); id != "" {
		g.base.Conversation = id
		if r.is("kind", "subagent") {
			g.base.Loop, g.base.Agent, g.base.Conversation = step.Subagent, id, filepath.Base(filepath.Dir(g.out.path))
		}
	}
	for _, history := range []wire.Value{r.get("messages"), r.get("$set").Get("messages")} {
		for _, message := range history.Elements() {
			g.hold(message.Get("id").Text(), message.Raw)
		}
	}
	g.hold(r.text("id"), r.line)
}

func (g *gemini) hold(id string, message []byte) {
	if id == "" || g.done[keyOf(id)] {
		return
	}
	if id != g.latestID {
		g.release()
	}
	g.latestID, g.latest = id, append(g.latest[:0], bytes.TrimSpace(message)...)
}

func (g *gemini) close() {
	g.release()
	g.thread.close()
}

func (g *gemini) release() {
	message := split(wire.Value{Raw: g.latest})
	g.done[keyOf(g.latestID)] = true
	switch {
	case message.is("type", "user"):
		g.readUser(message)
	case message.is("type", "gemini"):
		g.readReply(message)
	case message.is("type", "info") && strings.HasPrefix(textOf(message.get("content")), "Request cancelled"):
		g.interrupt()
	}
}

func (g *gemini) readUser(message object) {
	var typed []string
	keep := func(part wire.Value) {
		text := strings.TrimSpace(part.Text())
		if strings.Contains(text, "<state_snapshot>") {
			g.compact()
		} else if text != "" && !hasAnyPrefix(text, geminiInjected...) {
			typed = append(typed, text)
		}
	}
	// displayContent is the prompt as typed, where content has had files pasted into it.
	content := message.get("displayContent")
	if !content.Present() {
		content = message.get("content")
	}
	keep(content)
	each(content, func(part object) { keep(part.get("text")) })
	if len(typed) > 0 {
		g.endTurn()
		g.addTyped(strings.Join(typed, "\n"), message.time("timestamp"))
	}
}

func (g *gemini) readReply(message object) {
	counts := split(message.get("tokens"))
	usage := step.Usage{CacheRead: counts.count("cached"), Reasoning: counts.count("thoughts")}
	usage.Input = max(0, counts.count("input")-usage.CacheRead) + counts.count("tool")
	usage.Output = counts.count("output") + usage.Reasoning
	if usage != (step.Usage{}) {
		g.base.Model = cmp.Or(message.text("model"), g.base.Model)
		request := g.begin(message.time("timestamp"))
		request.key, request.Outcome.Usage = keyOf(Gemini, message.text("id"), message.text("timestamp")), usage
	}
	g.say(textOf(message.get("content")))
	each(message.get("toolCalls"), func(called object) { g.addTool(g.tool(called), called.time("timestamp")) })
}

func (g *gemini) tool(called object) step.Tool {
	var response object
	each(called.get("result"), func(part object) {
		if found := part.get("functionResponse"); found.Present() {
			response = split(found.Get("response"))
		}
	})
	c, result := toolcall.New(called.text("name"), called.get("args")), response.get("output")
	if c.Status = toolcall.Flag(called.is("status", "error") || response.get("error").Present()); c.Status == toolcall.Flagged {
		result = response.get("error")
	}
	habits.ReadResult(&c, result)
	if called.is("status", "cancelled") {
		c.Status = toolcall.Refused
	}
	return finish(g.out, c, result)
}
