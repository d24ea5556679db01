//go:build unix

package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// process is a running effort, in a process group of its own, whose output is read line by line.
type process struct {
	*exec.Cmd
	t     *testing.T
	lines *bufio.Scanner
}

func newProcess(t *testing.T, home string, args ...string) *process {
	// Signals that the test runner was started with turned off would stay off in its children.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGHUP)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "effort", args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "EFFORT_HOME=" + home}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return &process{Cmd: cmd, t: t}
}

func (p *process) start() *process {
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := p.StdoutPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		p.t.Fatal(err)
	}
	p.lines = bufio.NewScanner(out)
	return p
}

func (p *process) startOnTerminal() io.Writer {
	terminal, err := pty.Start(p.Cmd)
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { terminal.Close() })
	p.lines = bufio.NewScanner(terminal)
	return terminal
}

// until returns the output up to the line that holds the text, or all of it for no text.
func (p *process) until(text string) (output string) {
	p.t.Helper()
	for p.lines.Scan() {
		output += p.lines.Text() + "\n"
		if text != "" && strings.Contains(p.lines.Text(), text) {
			return output
		}
	}
	if text != "" {
		p.t.Fatalf("no %q in %q", text, output)
	}
	return output
}

func (p *process) wantExit(code int) {
	p.t.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != code {
		p.t.Errorf("got %v, want exit status %d", err, code)
	}
}

func TestEachSignalReachesTheClientOnce(t *testing.T) {
	t.Parallel()
	p := newProcess(t, t.TempDir(), "run", "agent", "signals")
	terminal := p.startOnTerminal()
	output := p.until("ready")
	_, _ = terminal.Write([]byte{'C' & 0x1f})
	output += p.until("got interrupt")
	_ = p.Process.Signal(syscall.SIGHUP)
	output += p.until("got hangup")
	_ = p.Process.Signal(syscall.SIGHUP)
	output += p.until("got hangup")
	_ = p.Process.Signal(syscall.SIGTERM)
	output += p.until("0 turns")
	p.wantExit(128 + int(syscall.SIGTERM))
	if strings.Count(output, "got interrupt") != 1 || strings.Count(output, "got hangup") != 2 {
		t.Errorf("got %q", output)
	}
}

func TestAnInterruptSentToEffortAloneIsPassedOn(t *testing.T) {
	t.Parallel()
	p := newProcess(t, t.TempDir(), "run", "agent", "signals").start()
	p.until("ready")
	_ = p.Process.Signal(syscall.SIGINT)
	p.until("got interrupt")
	_ = p.Process.Signal(syscall.SIGTERM)
	p.wantExit(128 + int(syscall.SIGTERM))
}

func TestOnATerminalTheBillNoticeIsShownOnceWhereItCanBeRead(t *testing.T) {
	t.Parallel()
	// A warning holds the client back for a moment. Any other notice waits until the client has given the screen back.
	for goal, want := range map[string][2]int{"balanced": {1, 0}, "save": {0, 1}} {
		p := newProcess(t, t.TempDir(), "run", "--mode", "enforce", "--goal", goal, "agent")
		p.startOnTerminal()
		before, after := p.until("args"), p.until("0 turns")
		p.wantExit(0)
		if got := [2]int{strings.Count(before, "your usual"), strings.Count(after, "your usual")}; got != want {
			t.Errorf("%s: before the client: %q; after it: %q", goal, before, after)
		}
	}
}

func TestCtrlCAtAWarningOfAHigherBillStartsNoClient(t *testing.T) {
	t.Parallel()
	p := newProcess(t, t.TempDir(), "run", "--mode", "enforce", "agent")
	terminal := p.startOnTerminal()
	p.until("Ctrl-C cancels")
	_, _ = terminal.Write([]byte{'C' & 0x1f})
	if rest := p.until(""); strings.Contains(rest, "args") {
		t.Errorf("got %q", rest)
	}
	p.wantExit(128 + int(syscall.SIGINT))
}

func TestARunsFolderIsPrivateAndEndsWithIt(t *testing.T) {
	t.Parallel()
	p := newProcess(t, t.TempDir(), "run", "agent", "env=AGENT_SOCKET", "signals").start()
	p.until("args")
	dir := filepath.Dir(p.until(".sock"))
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("got %v, %v", info, err)
	}
	_ = syscall.Kill(-p.Process.Pid, syscall.SIGTERM)
	p.wantExit(128 + int(syscall.SIGTERM))
	if _, err := os.Stat(dir); !os.IsNotExist(err) {
		t.Errorf("%s is left: %v", dir, err)
	}
}

func TestServeNamesItsPortGuardsItAndKeepsItsRecords(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	p := newProcess(t, home, "serve", "--listen", ":0", "--mode", "enforce")
	var stderr strings.Builder
	p.Stderr = &stderr
	origin := strings.Fields(p.start().until("listening on http://127.0.0.1:"))[2]

	reply, err := http.Get(origin + "/healthz")
	if err != nil || reply.StatusCode != http.StatusOK {
		t.Fatalf("got %v, %v", reply, err)
	}
	reply.Body.Close()
	if local, foreign := postStep(origin, "", "commit this"), postStep(origin, "site.example", "push it"); local != 200 || foreign != 403 {
		t.Errorf("got %d for a local host and %d for a foreign one", local, foreign)
	}
	if out, _ := newProcess(t, home, "serve", "--listen", origin).CombinedOutput(); !strings.Contains(string(out), "choose another port") {
		t.Errorf("on a port in use: %q", out)
	}
	_ = p.Process.Signal(syscall.SIGTERM)
	p.wantExit(0)

	log, err := newProcess(t, home, "log", "--json").Output()
	if strings.Count(string(log), "\n") != 1 || !strings.Contains(stderr.String(), "--goal save") {
		t.Errorf("log %q, %v; stderr %q", log, err, &stderr)
	}
}

func TestServeForwardsModelCallsAndKeepsTheDecisionAPIToItself(t *testing.T) {
	t.Parallel()
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "upstream saw "+r.URL.Path)
	}))
	defer upstream.Close()
	p := newProcess(t, t.TempDir(), "serve", "--listen", "0", "--upstream", "openai="+upstream.URL)
	origin := strings.Fields(p.start().until("listening on"))[2]
	for path, want := range map[string]string{"/v1/responses": "upstream saw /v1/responses", "/v1/steps/1/outcom": "unknown_route"} {
		reply, err := http.Post(origin+path, "application/json", strings.NewReader(`{"model":"gpt-6.2-sol","input":"hello"}`))
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(reply.Body)
		reply.Body.Close()
		if !strings.Contains(string(body), want) {
			t.Errorf("%s: got %q, want %q", path, body, want)
		}
	}
	_ = p.Process.Signal(syscall.SIGINT)
	p.wantExit(0)
}
