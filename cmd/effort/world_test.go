//go:build unix

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"effort/internal/testkit/standin"
)

// build makes the real binary, since the test binary has clients of its own. It goes in the folder that
// testscript removes.
var build = sync.OnceValues(func() (string, error) {
	script, err := exec.LookPath("effort")
	if err != nil {
		return "", err
	}
	binary := filepath.Join(filepath.Dir(script), "built", "effort")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, ".").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return filepath.EvalSymlinks(binary)
})

// A world runs one binary with a scratch home and PATH, and the stand-in as its provider.
type world struct {
	t            *testing.T
	binary, root string
	provider     *standin.Server
	// store is a PostgreSQL URL, or empty for the file in the scratch home.
	store string
}

type object = map[string]any

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newWorld(t *testing.T, binary string) *world {
	// A socket's path has to be short.
	root := must(filepath.EvalSymlinks(must(os.MkdirTemp("", "w"))))
	t.Cleanup(func() { os.RemoveAll(root) })
	w := &world{t: t, binary: binary, root: root, provider: standin.New(t)}
	for _, dir := range []string{"bin", "project", "tmp"} {
		check(os.Mkdir(w.path(dir), 0o700))
	}
	check(os.Symlink("/bin/sh", w.path("bin/sh")))
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) write(name, text string) string {
	check(os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	check(os.WriteFile(w.path(name), []byte(text), 0o700))
	return w.path(name)
}

func (w *world) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(w.t.Context(), 2*time.Minute)
	w.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, w.binary, args...)
	cmd.Dir = w.path("project")
	cmd.Env = []string{"HOME=" + w.path("home"), "EFFORT_HOME=" + w.path("effort"), "PATH=" + w.path("bin"), "TMPDIR=" + w.path("tmp"), "TZ=UTC"}
	if w.store != "" {
		cmd.Env = append(cmd.Env, "EFFORT_STORE="+w.store)
	}
	return cmd
}

// pipe returns a command's output. It may fail if it prints something, as status does when it reports a problem.
func (w *world) pipe(input string, args ...string) string {
	w.t.Helper()
	var stderr strings.Builder
	cmd := w.command(args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil && len(out) == 0 {
		w.t.Errorf("effort %q: %v\n%s", args, err, &stderr)
	}
	return string(out)
}

func (w *world) run(args ...string) string {
	w.t.Helper()
	return w.pipe("", args...)
}

// start returns the first line that a command prints on the pipe, and a function that ends the command.
func (w *world) start(cmd *exec.Cmd, pipe func() (io.ReadCloser, error)) (line string, stop func()) {
	out := bufio.NewReader(must(pipe()))
	check(cmd.Start())
	line, err := out.ReadString('\n')
	if err != nil {
		w.t.Fatalf("%v printed nothing", cmd.Args)
	}
	return line, func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_, _ = io.Copy(io.Discard, out)
		_ = cmd.Wait()
	}
}

// An endpoint is a running server.
type endpoint struct {
	t      *testing.T
	origin string
	client *http.Client
	header http.Header
	stop   func()
}

func (w *world) serve(flags ...string) endpoint {
	cmd := w.command(append([]string{"serve", "--listen", "127.0.0.1:0", "--upstream", "anthropic=" + w.provider.URL,
		"--upstream", "openai=" + w.provider.URL, "--upstream", "gemini=" + w.provider.URL}, flags...)...)
	line, stop := w.start(cmd, cmd.StdoutPipe)
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	return endpoint{w.t, strings.Fields(line)[2], client, http.Header{}, stop}
}

// call posts the body, or gets the path if there is none.
func (e endpoint) call(path string, body any) string {
	e.t.Helper()
	request := must(http.NewRequest(http.MethodGet, e.origin+path, nil))
	if body != nil {
		request = must(http.NewRequest(http.MethodPost, e.origin+path, strings.NewReader(string(must(json.Marshal(body))))))
	}
	request.Header = e.header.Clone()
	request.Header.Set("Content-Type", "application/json")
	reply, err := e.client.Do(request)
	check(err)
	defer reply.Body.Close()
	text := string(must(io.ReadAll(reply.Body)))
	if reply.StatusCode != http.StatusOK {
		e.t.Fatalf("%s: status %d: %s", path, reply.StatusCode, text)
	}
	return text
}

// decode reads every JSON value in the text.
func decode(text string) (values []any) {
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		var value any
		if err := decoder.Decode(&value); err != nil {
			panic(fmt.Sprintf("%v in %.300q", err, text))
		}
		values = append(values, value)
	}
	return values
}
