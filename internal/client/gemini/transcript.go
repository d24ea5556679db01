package gemini

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"effort/internal/client/gemini/habits"
	"effort/internal/client/toolcall"
	"effort/internal/client/transcript"
	"effort/internal/router/step"
	"effort/internal/wire"
)

var transcripts = transcript.Format{
	Locations: func(env transcript.Env) []string {
		return []string{filepath.Join(env.Path("GEMINI_CLI_HOME", env.Home), ".gemini", "tmp")}
	},
	Recognises: func(r *transcript.Row) bool {
		return r.Get("projectHash").Present() || r.Is("type", "gemini") || r.Is("type", "user") && r.Get("content").Present()
	},
	NewReader: newReader,
}

// loggedInjections opens what Gemini CLI writes under the user's name.
var loggedInjections = []string{
	"<session_context>", "<loaded_context>", "<hook_context>", "<state_snapshot>", "You have stopped calling tools",
	"Please continue.", "System: ", "Here is the user's editor context",
}

// reader reads Gemini CLI's chats. A message is written again, under the same id, each time that it grows.
type reader struct {
	*transcript.Thread
	// latest is the newest version of the newest message, which is read once another follows.
	latest   []byte
	latestID string
	done     map[transcript.Key]bool
}

func newReader(out transcript.Sink) transcript.Reader {
	g := &reader{Thread: transcript.NewThread(out), done: map[transcript.Key]bool{}}
	// The project's folder is named above the chats, and a subagent's chat lies in a folder named for its parent.
	chats := filepath.Dir(out.Path)
	if filepath.Base(filepath.Dir(chats)) == "chats" {
		chats = filepath.Dir(chats)
	}
	root, _ := os.ReadFile(filepath.Join(chats, "..", ".project_root"))
	g.Base.Dir = strings.TrimSpace(string(root))
	return g
}

func (g *reader) Read(r *transcript.Row) {
	if id := r.Text("sessionId"); id != "" {
		g.Base.Conversation = id
		if r.Is("kind", "subagent") {
			g.Base.Loop, g.Base.Agent, g.Base.Conversation = step.Subagent, id, filepath.Base(filepath.Dir(g.Out.Path))
		}
	}
	for _, history := range []wire.Value{r.Get("messages"), r.Get("$set").Get("messages")} {
		for _, message := range history.Elements() {
			g.hold(message.Get("id").Text(), message.Raw)
		}
	}
	g.hold(r.Text("id"), r.Line)
}

func (g *reader) hold(id string, message []byte) {
	if id == "" || g.done[transcript.KeyOf(id)] {
		return
	}
	if id != g.latestID {
		g.release()
	}
	g.latestID, g.latest = id, append(g.latest[:0], bytes.TrimSpace(message)...)
}

func (g *reader) Close() {
	g.release()
	g.Thread.Close()
}

func (g *reader) release() {
	message := transcript.Split(wire.Value{Raw: g.latest})
	g.done[transcript.KeyOf(g.latestID)] = true
	switch {
	case message.Is("type", "user"):
		g.readUser(message)
	case message.Is("type", "gemini"):
		g.readReply(message)
	case message.Is("type", "info") && strings.HasPrefix(transcript.TextOf(message.Get("content")), "Request cancelled"):
		g.Interrupt()
	}
}

func (g *reader) readUser(message transcript.Object) {
	var typed []string
	keep := func(part wire.Value) {
		text := strings.TrimSpace(part.Text())
		if strings.Contains(text, "<state_snapshot>") {
			g.Compact()
		} else if text != "" && !wire.HasPrefix(text, loggedInjections...) {
			typed = append(typed, text)
		}
	}
	// displayContent is the prompt as typed, where content has had files pasted into it.
	content := message.Get("displayContent")
	if !content.Present() {
		content = message.Get("content")
	}
	keep(content)
	transcript.Each(content, func(part transcript.Object) { keep(part.Get("text")) })
	if len(typed) > 0 {
		g.EndTurn()
		g.AddTyped(habits.Habits.OwnWords(strings.Join(typed, "\n")), message.Time("timestamp"))
	}
}

func (g *reader) readReply(message transcript.Object) {
	counts := transcript.Split(message.Get("tokens"))
	usage := step.Usage{CacheRead: counts.Count("cached"), Reasoning: counts.Count("thoughts")}
	usage.Input = max(0, counts.Count("input")-usage.CacheRead) + counts.Count("tool")
	usage.Output = counts.Count("output") + usage.Reasoning
	if usage != (step.Usage{}) {
		g.Base.Model = cmp.Or(message.Text("model"), g.Base.Model)
		request := g.Begin(message.Time("timestamp"))
		request.Key, request.Outcome.Usage = transcript.KeyOf(g.Out.Client, message.Text("id"), message.Text("timestamp")), usage
	}
	g.Say(transcript.TextOf(message.Get("content")))
	transcript.Each(message.Get("toolCalls"), func(called transcript.Object) { g.AddTool(g.tool(called), called.Time("timestamp")) })
}

func (g *reader) tool(called transcript.Object) step.Tool {
	var response transcript.Object
	transcript.Each(called.Get("result"), func(part transcript.Object) {
		if found := part.Get("functionResponse"); found.Present() {
			response = transcript.Split(found.Get("response"))
		}
	})
	c, result := toolcall.New(called.Text("name"), called.Get("args")), response.Get("output")
	if c.Status = toolcall.Flag(called.Is("status", "error") || response.Get("error").Present()); c.Status == toolcall.Flagged {
		result = response.Get("error")
	}
	habits.ReadResult(&c, result)
	if called.Is("status", "cancelled") {
		c.Status = toolcall.Refused
	}
	return g.Out.Tool(c, result)
}
