//go:build unix

package web

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

type params = map[string]any

// browser is one tab of headless Chromium, driven over the DevTools pipe.
type browser struct {
	t       *testing.T
	in      *os.File
	out     *bufio.Reader
	session string
	calls   int64
	loaded  bool
	// requests has every URL that a page asked for, and complaints what the browser logged, such as a breach of the CSP.
	requests, complaints []string
}

func newBrowser(t *testing.T) *browser {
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
	must(t, out.SetReadDeadline(time.Now().Add(3*time.Minute)))

	b := &browser{t: t, in: in, out: bufio.NewReader(out)}
	tab := b.call("Target.createTarget", params{"url": "about:blank"}).Get("targetId").Str
	b.session = b.call("Target.attachToTarget", params{"targetId": tab, "flatten": true}).Get("sessionId").Str
	for _, domain := range []string{"Page", "Network", "Log"} {
		b.call(domain+".enable", params{})
	}
	return b
}

func (b *browser) call(method string, with params) gjson.Result {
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

func (b *browser) read() gjson.Result {
	text, err := b.out.ReadString(0)
	must(b.t, err)
	message := gjson.Parse(strings.TrimSuffix(text, "\x00"))
	switch message.Get("method").Str {
	case "Page.loadEventFired":
		b.loaded = len(b.requests) > 0
	case "Network.requestWillBeSent":
		b.requests = append(b.requests, message.Get("params.request.url").Str)
	case "Log.entryAdded":
		b.complaints = append(b.complaints, message.Get("params.entry.text").Str)
	}
	return message
}

// load does something that leads to another page, and waits for it.
func (b *browser) load(act func()) {
	b.loaded = false
	for act(); !b.loaded; {
		b.read()
	}
}

func (b *browser) open(url string) { b.load(func() { b.call("Page.navigate", params{"url": url}) }) }

func (b *browser) eval(expression string) gjson.Result {
	b.t.Helper()
	return b.call("Runtime.evaluate", params{"expression": expression, "returnByValue": true}).Get("result.value")
}

func (b *browser) press(key string, code int, text string) {
	for _, kind := range []string{"keyDown", "keyUp"} {
		b.call("Input.dispatchKeyEvent", params{"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text})
	}
}

// tabTo presses Tab until the focus is on an element that fits the selector.
func (b *browser) tabTo(selector string) {
	b.t.Helper()
	for range 30 {
		if b.press("Tab", 9, ""); b.eval("document.activeElement.matches(`" + selector + "`)").Bool() {
			return
		}
	}
	b.t.Fatalf("Tab never reaches %s", selector)
}

func (b *browser) enter() { b.press("Enter", 13, "\r") }

func (b *browser) emulate(theme string, width int) {
	b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": theme}}})
	b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": 1000, "deviceScaleFactor": 1, "mobile": false})
}

// screenshot saves the whole page in the folder that EFFORT_TEST_SCREENSHOTS names, if it names one.
func (b *browser) screenshot(name string) {
	if dir := os.Getenv("EFFORT_TEST_SCREENSHOTS"); dir != "" {
		image, err := base64.StdEncoding.DecodeString(b.call("Page.captureScreenshot", params{"captureBeyondViewport": true}).Get("data").Str)
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(dir, name+".png"), image, 0o600))
	}
}
