package harness

import (
	"strings"

	"github.com/tidwall/gjson"
)

// An AppServer drives `codex app-server`, the engine behind Codex's terminal interface, to run several turns
// in one process.
type AppServer struct {
	pipe
	Thread string

	lastID int
}

// AppServer starts the engine and one thread in it. The arguments follow the subcommand.
func (c Codex) AppServer(args ...string) *AppServer {
	w := c.world
	w.t.Helper()
	a := &AppServer{pipe: w.startPiped(w.Command(c.launch[0], append(c.Argv("app-server"), args...)[1:]...))}
	a.Call("initialize", object{
		"clientInfo":   object{"name": "e2e", "version": "0"},
		"capabilities": object{"experimentalApi": true},
	})
	a.send(object{"method": "initialized"})
	a.Thread = a.Call("thread/start", object{}).Get("thread.id").Str
	return a
}

// Ask runs one turn to its end.
func (a *AppServer) Ask(prompt string) {
	a.world.t.Helper()
	a.turn("turn/start", object{"input": []object{{"type": "text", "text": prompt}}})
}

// AskAt is Ask after the user has chosen a level, which stays chosen.
func (a *AppServer) AskAt(level, prompt string) {
	a.world.t.Helper()
	a.turn("turn/start", object{"effort": level, "input": []object{{"type": "text", "text": prompt}}})
}

// Compact compacts the thread.
func (a *AppServer) Compact() {
	a.world.t.Helper()
	a.turn("thread/compact/start", object{})
}

// Call makes one JSON-RPC call and returns its result.
func (a *AppServer) Call(method string, params map[string]any) gjson.Result {
	a.world.t.Helper()
	a.lastID++
	a.send(object{"id": a.lastID, "method": method, "params": params})
	answer := a.await("an answer to "+method, 0, func(m gjson.Result) bool {
		return !m.Get("method").Exists() && m.Get("id").Int() == int64(a.lastID)
	})
	if answer.Get("error").Exists() {
		a.world.t.Fatalf("%s: %s", method, answer.Raw)
	}
	return answer.Get("result")
}

func (a *AppServer) turn(method string, params object) {
	a.world.t.Helper()
	from := len(a.stdout.String())
	params["threadId"] = a.Thread
	a.Call(method, params)
	end := a.await("the turn to end", from, func(m gjson.Result) bool {
		return m.Get("method").Str == "turn/completed" && m.Get("params.threadId").Str == a.Thread
	})
	if end.Get("params.turn.status").Str != "completed" {
		a.world.t.Fatalf("the turn failed: %s", end.Raw)
	}
}

// await returns the first matching message that was printed after an offset.
func (a *AppServer) await(what string, from int, matches func(gjson.Result) bool) gjson.Result {
	a.world.t.Helper()
	var found gjson.Result
	a.world.Eventually(what, func() bool {
		if a.Exited() {
			a.world.t.Fatal(a.Wait())
		}
		for line := range strings.Lines(a.stdout.String()[from:]) {
			if found = gjson.Parse(line); strings.HasSuffix(line, "\n") && matches(found) {
				return true
			}
		}
		return false
	})
	return found
}
