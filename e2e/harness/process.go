package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// A Result is what a finished command left.
type Result struct {
	Stdout, Stderr string
	Code           int

	world   *World
	command string
}

// OK fails the test unless the command exited with 0.
func (r Result) OK() Result {
	r.world.t.Helper()
	if r.Code != 0 {
		r.world.t.Fatal(r)
	}
	return r
}

func (r Result) String() string {
	return fmt.Sprintf("%s exited with %d\nstdout:\n%s\nstderr:\n%s", r.command, r.Code, r.Stdout, r.Stderr)
}

// Command prepares a program from the world's PATH to run in the project. Pass it to Start.
func (w *World) Command(name string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(name) {
		name = filepath.Join(w.bin(), name)
	}
	cmd := exec.Command(name, args...)
	cmd.Dir = w.Project
	for name, value := range w.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.WaitDelay = 5 * time.Second // a child that was left behind may hold the output pipes
	return cmd
}

// Run runs a program to its end, with no input.
func (w *World) Run(name string, args ...string) Result {
	w.t.Helper()
	return w.Start(w.Command(name, args...)).Wait()
}

// A Process is a running command. It is killed, with its children, when the test ends.
type Process struct {
	world          *World
	cmd            *exec.Cmd
	stdout, stderr lockedBuffer
	exited         context.Context
}

// Start starts a command and collects the output that the caller has not redirected.
func (w *World) Start(cmd *exec.Cmd) *Process {
	w.t.Helper()
	exited, markExited := context.WithCancel(context.Background())
	p := &Process{world: w, cmd: cmd, exited: exited}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.stderr
	}
	ownGroup(cmd)
	err := cmd.Start()
	go func() {
		defer markExited()
		if err == nil {
			_ = cmd.Wait() // the exit code is read from ProcessState
			killGroup(cmd.Process.Pid)
		}
	}()
	w.must(err)
	w.t.Cleanup(p.Kill)
	return p
}

// Output is what the process has printed so far: standard output, then standard error.
func (p *Process) Output() string { return p.stdout.String() + p.stderr.String() }

// Exited reports whether the process has ended.
func (p *Process) Exited() bool { return p.exited.Err() != nil }

// Signal sends a signal to the process alone.
func (p *Process) Signal(signal os.Signal) {
	p.world.t.Helper()
	p.world.must(p.cmd.Process.Signal(signal))
}

// Kill ends the process and its children at once.
func (p *Process) Kill() {
	if !p.Exited() {
		killGroup(p.cmd.Process.Pid)
		<-p.exited.Done()
	}
}

// Wait waits for the process to end.
func (p *Process) Wait() Result {
	p.world.t.Helper()
	command := strings.Join(p.cmd.Args, " ")
	select {
	case <-p.exited.Done():
	case <-time.After(patience):
		p.world.t.Fatalf("%s is still running after %s; it printed:\n%s", command, patience, p.Output())
	}
	return Result{p.stdout.String(), p.stderr.String(), p.cmd.ProcessState.ExitCode(), p.world, command}
}

// A pipe is a process that takes lines of JSON as its input.
type pipe struct {
	*Process
	stdin io.WriteCloser
}

func (w *World) startPiped(cmd *exec.Cmd) pipe {
	w.t.Helper()
	stdin, err := cmd.StdinPipe()
	w.must(err)
	return pipe{w.Start(cmd), stdin}
}

func (p pipe) send(message object) {
	p.world.t.Helper()
	p.world.must(json.NewEncoder(p.stdin).Encode(message))
}

// Close ends the input and waits for the process to exit.
func (p pipe) Close() Result {
	p.world.t.Helper()
	p.stdin.Close()
	return p.Wait()
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
