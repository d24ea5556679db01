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
	d := newMachine(t)
	for _, verb := range []string{"log", "why", "status"} {
		d.effort(verb).has("effort run claude")
	}
	d.exits(exitFailure, "wrong", "high").has("effort run claude")
	d.effort("mode").has("shadow (from the default)")
	for _, verb := range []string{"why", "status", "mode"} {
		if !json.Valid([]byte(d.effort(verb, "--json").text)) {
			t.Errorf("%s --json is not JSON", verb)
		}
	}
	if out := d.effort("log", "--json").text; out != "" {
		t.Errorf("an empty log printed %q", out)
	}
	if _, err := os.Stat(d.paths.Data); err == nil {
		t.Error("the data folder was created")
	}
}

func TestADamagedStoreIsNamedByEveryVerb(t *testing.T) {
	d := newMachine(t)
	d.effort("mode", "off")
	if err := os.WriteFile(d.paths.Store(), bytes.Repeat([]byte("junk"), 2000), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"log"}, {"log", "--json"}, {"why"}, {"watch"}, {"status"}, {"wrong", "low"}} {
		d.exits(exitFailure, args...).has(d.paths.Store()+" is damaged", "aside").lacks("No requests")
	}
	d.effort("mode", "shadow").has("Saved shadow", "is damaged")
}

func TestStoredTextCannotSteerTheTerminal(t *testing.T) {
	d := newMachine(t)
	const steering = "\x1b[2J\u009b\u202e\u2066\x07\x7f\r"
	st := d.prompt("id"+steering+"x", "low "+steering)
	st.Client, st.Dir, st.Model, st.Account = "client"+steering, "/dir"+steering, "model"+steering, "account"+steering
	reply := cachedReply
	reply.RateLimits = []step.RateLimit{{Window: steering, UsedPercent: 5}}
	d.send(st, reply)
	for _, args := range [][]string{{"log"}, {"why"}, {"status"}, {"mode"}, {"mode", "off", "-c", "id"}, {"wrong", "low"}} {
		for _, form := range [][]string{args, append(args, "--json")} {
			d.effort(form...).has("client").lacks("\x1b", "\u009b", "\u202e", "\u2066", "\x07", "\x7f", "\r")
		}
	}
	if got := d.effort("log", "--json").records()[0].Prompt; got != st.Text {
		t.Errorf("JSON changed the prompt to %q", got)
	}
}

func TestAConversationIsFoundByAnyUniqueEnd(t *testing.T) {
	d := newMachine(t)
	d.say(threadA, "low first")
	d.say(threadB, "high second")
	for _, id := range []string{threadA, shortA, strings.ToUpper(shortA), "019b5700-1", " " + shortA + "\n"} {
		d.effort("why", "-c", id).has("low first")
	}
	d.exits(exitFailure, "why", "-c", "019b5700").has("fits 2 conversations", shortA, shortB)
	for _, id := range []string{"nothing", ""} {
		d.exits(exitFailure, "mode", "off", "-c", id).has("no conversation has the id", "effort status")
	}
}

func TestTheDefaultConversationIsTheNearest(t *testing.T) {
	d := newMachine(t)
	for _, name := range []string{".git", "sub"} {
		if err := os.Mkdir(name, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	repository := d.dir
	d.say(threadA, "low here")
	d.dir = "/elsewhere"
	d.say(threadB, "low around")
	d.say("latest", "low latest")
	title := d.prompt("title", "low title")
	title.Loop, title.Dir = step.Side, repository
	d.send(title, cachedReply)

	d.effort("why").has("low here")
	t.Chdir("sub")
	d.effort("why").has("low here")
	t.Setenv("CODEX_THREAD_ID", threadB)
	d.effort("why").has("low around")
	t.Setenv("CODEX_THREAD_ID", "never routed")
	t.Chdir(t.TempDir())
	d.effort("why").has("low latest")
	d.effort("why", "-c", "title").has("No turn is recorded")
}
