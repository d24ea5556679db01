package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"effort/e2e/harness"
	"effort/internal/testkit/pgtest"
	"effort/internal/testkit/standin"
)

// A gate holds streams open at the provider.
type gate struct {
	held atomic.Int64
	open chan struct{}
}

func TestTwoReplicasKeepEveryEditThroughAKillAndADatabaseRestart(t *testing.T) {
	const conversations, turns, users, killTurn, restartTurn = 200, 6, 4, 2, 4
	database, w := pgtest.New(t), harness.New(t)
	flags := []string{"--mode=enforce", "--inband=on", "--drain-delay=0s", "--store=" + database.URL()}
	tokens := make([]string, users)
	for i := range tokens {
		var flag string
		tokens[i], flag = newToken(w, fmt.Sprint("user", i))
		flags = append(flags, flag)
	}
	var replicas [2]atomic.Pointer[harness.Server]
	for i := range replicas {
		replicas[i].Store(w.Serve(flags...))
	}
	victim := replicas[0].Load()

	gates := map[string]*gate{"kill": {open: make(chan struct{})}, "restart": {open: make(chan struct{})}}
	w.Provider.Handle(func(r *standin.Request) (standin.Reply, bool) {
		g := gates[r.Header.Get("X-Test")]
		if g == nil {
			return standin.Reply{}, false
		}
		g.held.Add(1)
		return standin.Reply{Hold: g.open}, true
	})

	var cutOff, retried atomic.Int64
	var databaseDown atomic.Bool
	ctx, stopped := t.Context(), make(chan struct{})
	converse := func(n int) error {
		c := talker{name: fmt.Sprint("c", n/users), token: tokens[n%users], claude: n/users%2 == 0}
		for turn := range turns {
			tag, side := "", (n/8+turn)%2
			switch {
			case turn == killTurn:
				tag = "kill"
			case turn == restartTurn && n < conversations/2:
				tag = "restart"
			case turn == restartTurn:
				// Half are in mid-reply when the database stops, and half begin while it is down.
				select {
				case <-stopped:
				case <-ctx.Done():
				}
			}
			for {
				replica, wasDown := replicas[side].Load(), databaseDown.Load()
				err := c.ask(ctx, replica.URL, []string{hardPrompt, chorePrompt}[turn%2], tag)
				if err == nil {
					break
				}
				refusal, answered := errors.AsType[statusError](err)
				switch {
				case !answered && replica == victim && turn >= killTurn:
					cutOff.Add(1)
					side = 1
				case refusal.status == http.StatusServiceUnavailable && c.claude && (wasDown || databaseDown.Load()):
					retried.Add(1)
					time.Sleep(100 * time.Millisecond)
				default:
					return fmt.Errorf("conversation %d, turn %d: %w", n, turn, err)
				}
				tag = ""
			}
		}
		return nil
	}
	var talking sync.WaitGroup
	t.Cleanup(talking.Wait)
	for n := range conversations {
		talking.Go(func() {
			if err := converse(n); err != nil {
				t.Error(err)
			}
		})
	}
	release := func(name string) func() { return sync.OnceFunc(func() { close(gates[name].open) }) }
	releaseKill, releaseRestart := release("kill"), release("restart")
	defer releaseKill()
	defer releaseRestart()

	w.Eventually("every conversation to be in mid-stream", func() bool { return gates["kill"].held.Load() == conversations })
	victim.Kill()
	replicas[0].Store(w.Serve(flags...))
	releaseKill()

	w.Eventually("half of them to be in mid-stream again", func() bool { return gates["restart"].held.Load() == conversations/2 })
	databaseDown.Store(true)
	database.Stop()
	close(stopped)
	releaseRestart()
	time.Sleep(time.Second)
	if err := database.Start(); err != nil {
		t.Fatal(err)
	}
	databaseDown.Store(false)
	talking.Wait()

	edits := checkEdits(t, w.Provider.Requests())
	w.AssertClean()
	t.Logf("%d edits; %d requests cut off; %d retryable errors", edits, cutOff.Load(), retried.Load())
	if edits < conversations*(turns-2) || cutOff.Load() < conversations/4 {
		t.Error("too few edits or cut-off requests for the test to show anything")
	}
	for i := range replicas {
		if said := replicas[i].Load().Stop().OK(); strings.Contains(said.Stderr+said.Stdout, pgtest.Password) {
			t.Error("a replica printed the database's password")
		}
	}
	if logged := len(w.Log("--user=user1", "--store="+database.URL())); logged < conversations/users*turns {
		t.Errorf("one user's log has only %d requests", logged)
	}
}

// checkEdits wants each request to have the in-band levels of the one before it, and at most one more.
func checkEdits(t *testing.T, requests standin.Requests) (edits int) {
	t.Helper()
	for _, r := range requests {
		var earlier []string
		if r.Parent != nil {
			earlier = r.Parent.InBand
		}
		added := len(r.InBand) - len(earlier)
		if added < 0 || added > 1 || !slices.Equal(r.InBand[:len(earlier)], earlier) {
			t.Errorf("%v has the edits %v after %v", r, r.InBand, earlier)
		}
		edits += added
	}
	return edits
}
