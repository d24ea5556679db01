package cli

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

// watching runs "effort watch" while work happens, interrupts it, and returns what it showed.
func (m *machine) watching(work func(), flags ...string) screen {
	m.t.Helper()
	ctx, interrupt := context.WithCancel(m.t.Context())
	defer interrupt()
	var out bytes.Buffer
	notices, stderr := io.Pipe()
	code := make(chan int, 1)
	go func() { code <- Execute(ctx, append([]string{"watch"}, flags...), strings.NewReader(""), &out, stderr) }()
	if notice, _ := bufio.NewReader(notices).ReadString('\n'); !strings.Contains(notice, "Ctrl-C") {
		m.t.Fatal(notice)
	}
	notices.Close()
	work()
	interrupt()
	if got := <-code; got != 0 {
		m.t.Fatalf("watch exited with %d", got)
	}
	m.t.Log("\n" + out.String())
	return screen{m.t, out.String()}
}

func TestWatchShowsTurnsAndChangesOnce(t *testing.T) {
	m := newMachine(t)
	m.say(threadA, "low before")
	turn := func() {
		m.say(threadA, "low commit \x1b[2J")
		next := m.prompt(threadA, "")
		next.Kind = step.Continuation
		m.send(next, cachedReply)
		next.Tools = []step.Tool{{Input: "a", Result: step.Failed}, {Input: "b", Result: step.Failed}}
		m.send(next, cachedReply)
		m.age = time.Hour
		m.say(threadB, "high committed late")
		m.age = 0
	}
	m.watching(turn).has("Conversation "+shortA+" · codex", "sent low", "2 tool calls failed", "committed late").lacks("before", "\x1b")
	for want, flags := range map[int][]string{3: {"--json"}, 4: {"--json", "--all"}, 1: {"--json", "-c", shortB}} {
		if got := len(m.watching(turn, flags...).records()); got != want {
			t.Errorf("%q showed %d records, want %d", flags, got, want)
		}
	}
}

func TestWatchEndsOnTheLevelThatWentOut(t *testing.T) {
	m := newMachine(t)
	m.startAgents()
	shown := m.watching(func() {
		decision := m.router.Decide(t.Context(), m.prompt(threadA, "high deadlock"))
		time.Sleep(3 * watchEvery) // Usually long enough for the decision to be shown first; the test holds either way.
		m.router.Finish(t.Context(), decision.Record, step.Outcome{Sent: level.Medium})
		if err := m.store.Flush(t.Context()); err != nil {
			t.Error(err)
		}
	}, "--json").records()
	if last := shown[len(shown)-1]; last.Sent != level.Medium {
		t.Errorf("the last line says %s", last.Sent)
	}
}
