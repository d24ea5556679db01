//go:build unix

// Package browser drives headless Chromium for tests, over its DevTools pipe. It can reach only 127.0.0.1.
package browser

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

type params = map[string]any

// Tab is one tab of a browser of its own.
type Tab struct {
	t       *testing.T
	in      *os.File
	out     *bufio.Reader
	session string
	calls   int64
	loaded  bool
	// Requests has every URL that a page asked for, and Complaints what the browser logged, such as a breach of the CSP.
	Requests, Complaints []string
}

// New starts a browser that ends with the test.
func New(t *testing.T) *Tab {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("EFFORT_TEST_REQUIRE_TOOLS") == "" {
		t.Skip("needs chromium on PATH")
	}
	must(t, err)
	// Not t.TempDir, which fails the test if a dying process writes one more file.
	home, err := os.MkdirTemp("", "chromium")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(home) })
	cmd := exec.Command(path, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars", "--remote-debugging-pipe",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+home)
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	theirIn, in, err := os.Pipe()
	must(t, err)
	out, theirOut, err := os.Pipe()
	must(t, err)
	cmd.Env, cmd.ExtraFiles = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, []*os.File{theirIn, theirOut}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	theirIn.Close()
	theirOut.Close()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		in.Close()
		out.Close()
	})
	must(t, out.SetReadDeadline(time.Now().Add(6*time.Minute)))

	b := &Tab{t: t, in: in, out: bufio.NewReader(out)}
	tab := b.call("Target.createTarget", params{"url": "about:blank"}).Get("targetId").Str
	b.session = b.call("Target.attachToTarget", params{"targetId": tab, "flatten": true}).Get("sessionId").Str
	for _, domain := range []string{"Page", "Network", "Log", "Runtime"} {
		b.call(domain+".enable", params{})
	}
	return b
}

func (b *Tab) call(method string, with params) gjson.Result {
	b.t.Helper()
	b.calls++
	message := params{"id": b.calls, "method": method, "params": with}
	if b.session != "" {
		message["sessionId"] = b.session
	}
	text, err := json.Marshal(message)
	must(b.t, err)
	_, err = b.in.Write(append(text, 0))
	must(b.t, err)
	for {
		if reply := b.read(); reply.Get("id").Int() == b.calls {
			if reply.Get("error").Exists() || reply.Get("result.exceptionDetails").Exists() {
				b.t.Fatalf("%s: %s", method, reply)
			}
			return reply.Get("result")
		}
	}
}

func (b *Tab) read() gjson.Result {
	text, err := b.out.ReadString(0)
	must(b.t, err)
	message := gjson.Parse(strings.TrimSuffix(text, "\x00"))
	switch message.Get("method").Str {
	case "Page.loadEventFired":
		b.loaded = len(b.Requests) > 0
	case "Network.requestWillBeSent":
		b.Requests = append(b.Requests, message.Get("params.request.url").Str)
	case "Runtime.exceptionThrown":
		b.Complaints = append(b.Complaints, message.Get("params.exceptionDetails.exception.description").Str)
	case "Log.entryAdded":
		b.Complaints = append(b.Complaints, message.Get("params.entry.text").Str)
	}
	return message
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
