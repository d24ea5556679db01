// Package harness runs effort and the real clients in a scratch world: an empty environment, a new home and
// project, dummy keys, and a stand-in provider on loopback.
package harness

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"effort/internal/testkit/standin"
)

// patience bounds every wait. It is long because it only has to end a test that has already failed.
const patience = 2 * time.Minute

// A World is one test's machine. Use it from the test's own goroutine.
type World struct {
	Provider   *standin.Server
	Home       string // $HOME
	Project    string // the working directory: a git repository that holds notes.txt
	EffortHome string // $EFFORT_HOME

	t    *testing.T
	root string
	env  map[string]string

	mu      sync.Mutex
	blocked []string
}

// New makes a world that is removed when the test ends. A failed test logs what reached the provider.
func New(t *testing.T, options ...standin.Option) *World {
	t.Helper()
	if testing.Short() {
		t.Skip("end-to-end tests do not run with -short")
	}
	if runtime.GOOS == "windows" {
		t.Skip("end-to-end tests need a Unix system")
	}
	root := scratchDir(t)
	w := &World{
		Provider:   standin.New(t, options...),
		Home:       filepath.Join(root, "home"),
		Project:    filepath.Join(root, "project"),
		EffortHome: filepath.Join(root, "effort"),
		t:          t,
		root:       root,
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the provider saw:\n%srefused hosts: %v", w.Provider.Requests(), w.Blocked())
		}
	})
	for _, dir := range []string{"home", "project", "bin", "tmp"} {
		w.must(os.Mkdir(filepath.Join(root, dir), 0o700))
	}
	for _, command := range basics {
		if path, err := findProgram(command); err == nil {
			w.link(command, path)
		}
	}

	proxy := w.startRefusingProxy()
	w.env = map[string]string{
		"PATH":        w.bin(),
		"HOME":        w.Home,
		"TMPDIR":      filepath.Join(root, "tmp"),
		"EFFORT_HOME": w.EffortHome,
		"LANG":        "C.UTF-8",
		"TERM":        "xterm-256color",
		"SHELL":       filepath.Join(w.bin(), "bash"),
		"HTTPS_PROXY": proxy,
		"HTTP_PROXY":  proxy,
		"NO_PROXY":    "127.0.0.1,localhost",
	}
	w.WriteFile("notes.txt", "hello from the notes\n")
	w.Run("git", "init", "--quiet").OK()
	return w
}

// scratchDir is used in place of t.TempDir, whose paths are too long for Unix sockets.
func scratchDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "e2e")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if os.Getenv("EFFORT_TEST_KEEP") != "" {
			t.Log("kept", dir)
			return
		}
		os.RemoveAll(dir)
	})
	return dir
}

// Setenv sets a variable for all later commands.
func (w *World) Setenv(name, value string) { w.env[name] = value }

// Unsetenv removes a variable from all later commands.
func (w *World) Unsetenv(name string) { delete(w.env, name) }

// setDefaults sets the variables that the test has not set.
func (w *World) setDefaults(env map[string]string) {
	maps.Copy(env, w.env)
	w.env = env
}

// WriteFile writes a file and the folders above it. A relative path is inside the project.
func (w *World) WriteFile(path, content string) {
	w.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.Project, path)
	}
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(content), 0o600))
}

// seedFile writes a file unless the test or a client already has.
func (w *World) seedFile(path, content string) {
	w.t.Helper()
	if _, err := os.Stat(path); err != nil {
		w.WriteFile(path, content)
	}
}

// Blocked returns the outside hosts that a program tried to reach through the proxy variables. All were refused.
func (w *World) Blocked() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.blocked)
}

func (w *World) startRefusingProxy() string {
	proxy := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.blocked = append(w.blocked, r.Host)
		http.Error(rw, "tests do not reach the network", http.StatusForbidden)
	}))
	w.t.Cleanup(proxy.Close)
	return proxy.URL
}

// Eventually waits until done returns true, and fails the test if that takes too long.
func (w *World) Eventually(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// AssertClean fails the test if the provider refused a request or a request lost a live cache.
func (w *World) AssertClean() {
	w.t.Helper()
	requests := w.Provider.Requests()
	if refused := requests.Refused(); len(refused) > 0 {
		w.t.Errorf("the provider refused:\n%s", refused)
	}
	if misses := requests.Misses(); len(misses) > 0 {
		w.t.Errorf("the cache was lost by:\n%s", misses)
	}
}

// AssertLevels fails the test unless the main loop's requests ran at exactly these levels.
func (w *World) AssertLevels(want ...string) {
	w.t.Helper()
	if got := w.Provider.Requests().Of(standin.Main).Levels(); !slices.Equal(got, want) {
		w.t.Errorf("the main loop ran at %v, want %v", got, want)
	}
}

func (w *World) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}
