package store

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"
	"time"

	"effort/internal/router"
	"effort/internal/store/row"
)

const (
	childPath = "STORE_TEST_PATH"
	childName = "STORE_TEST_NAME"
)

// TestChildProcess is what the other processes run. Once a byte arrives on its input, it writes without end and
// prints the number of each round that it has committed.
func TestChildProcess(t *testing.T) {
	path, name := os.Getenv(childPath), os.Getenv(childName)
	if path == "" {
		t.Skip("only for TestProcessesShareAStoreAndSurviveBeingKilled")
	}
	_, err := os.Stdin.Read(make([]byte, 1))
	succeed(t, err)
	s := openerAt(t, path)(Options{})
	succeed(t, s.Err())
	var newest string
	for n := 1; ; n++ {
		node := row.Edit{ID: replyKey(name, n), Parent: newest, Body: fmt.Append(nil, n)}
		newest = node.ID
		succeed(t, s.CommitEdits(t.Context(), []row.Edit{node}))
		succeed(t, s.CommitAnchors(t.Context(), []string{newest}, row.Anchor{Conversation: name, Edit: newest}))
		s.SaveRecord(t.Context(), request(name, n))
		s.SaveState(t.Context(), router.Key{Conversation: name}, stateAt(n))
		succeed(t, s.UpdateControls(t.Context(), "shared", tick))
		succeed(t, s.Flush(t.Context()))
		fmt.Println(n)
		time.Sleep(time.Millisecond)
	}
}

func replyKey(name string, round int) string {
	return fmt.Sprintf("%s/%d", name, round)
}

// checkEdits wants a round's anchor to lead to the edit of every round up to it, once and in order.
func checkEdits(t *testing.T, s *Store, name string, round int) {
	t.Helper()
	anchor, found, err := s.Anchor(t.Context(), replyKey(name, round))
	succeed(t, err)
	same(t, found, true)
	nodes, err := s.Edits(t.Context(), anchor.Edit)
	succeed(t, err)
	same(t, len(nodes), round)
	for i, node := range nodes {
		same(t, string(node.Body), fmt.Sprint(i+1))
	}
}

type child struct {
	*exec.Cmd
	input  io.Writer
	output *bufio.Scanner
}

func startChild(t *testing.T, path, name string) child {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestChildProcess$")
	cmd.Env = append(os.Environ(), childPath+"="+path, childName+"="+name)
	input, err := cmd.StdinPipe()
	succeed(t, err)
	output, err := cmd.StdoutPipe()
	succeed(t, err)
	succeed(t, cmd.Start())
	return child{cmd, input, bufio.NewScanner(output)}
}

// killAfter kills the child at a random point of its work, and returns how many rounds it said it had committed.
func (c child) killAfter(t *testing.T, rounds int) (committed int) {
	for c.output.Scan() {
		if committed++; c.output.Text() != fmt.Sprint(committed) {
			c.output.Scan()
			t.Fatalf("a process failed: %s", c.output.Text())
		}
		if committed == rounds {
			time.Sleep(rand.N(5 * time.Millisecond))
			succeed(t, c.Process.Kill())
		}
	}
	_ = c.Wait()
	if committed < rounds {
		t.Fatalf("a process ended after %d rounds", committed)
	}
	return committed
}

func TestProcessesShareAStoreAndSurviveBeingKilled(t *testing.T) {
	path := newPath(t)
	children := make([]child, 8)
	for i := range children {
		children[i] = startChild(t, path, fmt.Sprint(i))
	}
	// They all find no store, and race to create and migrate it.
	for _, c := range children {
		_, err := c.input.Write([]byte{0})
		succeed(t, err)
	}
	committed, total := make([]int, len(children)), 0
	for i, c := range children {
		committed[i] = c.killAfter(t, 10+3*i)
		total += committed[i]
	}

	s := openerAt(t, path)(Options{})
	for i, rounds := range committed {
		name := fmt.Sprint(i)
		checkEdits(t, s, name, rounds)
		records, turn := len(recordsOf(t, s, Filter{Conversation: name})), stateOf(t, s, router.Key{Conversation: name}).Policy.Turn.Number
		if records < rounds || turn < rounds {
			t.Errorf("process %d committed %d rounds, but left %d records and turn %d", i, rounds, records, turn)
		}
	}
	_, controls, err := s.Load(t.Context(), router.Key{Conversation: "shared"})
	succeed(t, err)
	// Each process may have been killed between a commit and its report.
	if ticks := int(controls.Correction.At.Sub(epoch).Seconds()); ticks < total || ticks > total+len(children) {
		t.Errorf("%d updates were reported, and %d kept", total, ticks)
	}
	var integrity string
	succeed(t, s.db.Load().engine.(*file).reads.QueryRow(`PRAGMA integrity_check`).Scan(&integrity))
	same(t, integrity, "ok")
}
