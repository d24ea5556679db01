package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"effort/internal/router/step"
)

func TestLookingAtAFreshMachineCreatesNothing(t *testing.T) {
	m := newMachine(t)
	for _, command := range []string{"log", "why", "status"} {
		m.effort(command).has("effort run claude")
	}
	m.exits(exitFailure, "wrong", "high").has("effort run claude")
	m.effort("mode").has("shadow (from the default)")
	for _, command := range []string{"why", "status", "mode"} {
		if !json.Valid([]byte(m.effort(command, "--json").text)) {
			t.Errorf("%s --json is not JSON", command)
		}
	}
	if out := m.effort("log", "--json").text; out != "" {
		t.Errorf("an empty log printed %q", out)
	}
	if _, err := os.Stat(m.paths.Data); err == nil {
		t.Error("the data folder was created")
	}
}

func TestADamagedStoreIsNamedByEveryCommand(t *testing.T) {
	m := newMachine(t)
	m.effort("mode", "off")
	if err := os.WriteFile(m.paths.Store(), bytes.Repeat([]byte("junk"), 2000), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"log"}, {"log", "--json"}, {"why"}, {"watch"}, {"status"}, {"wrong", "low"}} {
		m.exits(exitFailure, args...).has(m.paths.Store()+" is damaged", "backup").lacks("No requests")
	}
	m.effort("mode", "shadow").has("Saved shadow", "is damaged")
}

func TestStoredTextCannotSteerTheTerminal(t *testing.T) {
	m := newMachine(t)
	const steering = "\x1b[2J\u009b\u202e\u2066\x07\x7f\r"
	st := m.prompt("id"+steering+"x", "low "+steering)
	st.Client, st.Dir, st.Model, st.Account = "client"+steering, "/dir"+steering, "model"+steering, "account"+steering
	reply := cachedReply
	reply.RateLimits = []step.RateLimit{{Window: steering, UsedPercent: 5}}
	m.send(st, reply)
	for _, args := range [][]string{{"log"}, {"why"}, {"status"}, {"mode"}, {"mode", "off", "-c", "id"}, {"wrong", "low"}} {
		for _, form := range [][]string{args, append(args, "--json")} {
			m.effort(form...).has("client").lacks("\x1b", "\u009b", "\u202e", "\u2066", "\x07", "\x7f", "\r")
		}
	}
	if got := m.effort("log", "--json").records()[0].Prompt; got != st.Text {
		t.Errorf("JSON changed the prompt to %q", got)
	}
}

func TestAConversationIsFoundByAnyUniqueEnd(t *testing.T) {
	m := newMachine(t)
	m.say(threadA, "low first")
	m.say(threadB, "high second")
	for _, id := range []string{threadA, shortA, strings.ToUpper(shortA), "019b5700-1", " " + shortA + "\n"} {
		m.effort("why", "-c", id).has("low first")
	}
	m.exits(exitFailure, "why", "-c", "019b5700").has("fits 2 conversations", shortA, shortB)
	for _, id := range []string{"nothing", ""} {
		m.exits(exitFailure, "mode", "off", "-c", id).has("no conversation has the id", "effort status")
	}
}

func TestTheDefaultConversationIsTheNearest(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{".git", "sub"} {
		if err := os.Mkdir(name, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	repository := m.dir
	m.say(threadA, "low here")
	m.dir = "/elsewhere"
	m.say(threadB, "low around")
	m.say("latest", "low latest")
	title := m.prompt("title", "low title")
	title.Loop, title.Dir = step.Side, repository
	m.send(title, cachedReply)

	m.effort("why").has("low here")
	t.Chdir("sub")
	m.effort("why").has("low here")
	t.Setenv("CODEX_THREAD_ID", threadB)
	m.effort("why").has("low around")
	t.Setenv("CODEX_THREAD_ID", "never routed")
	t.Chdir(t.TempDir())
	m.effort("why").has("low latest")
	m.effort("why", "-c", "title").has("No turn is recorded")
}
