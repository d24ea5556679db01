package harness

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

var buildDir string

// Main runs a package's tests and removes the binary that was built for them. Call it from TestMain.
func Main(m *testing.M) int {
	var err error
	if buildDir, err = os.MkdirTemp("", "e2e-build"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(buildDir)
	return m.Run()
}

var buildEffort = sync.OnceValues(func() (string, error) {
	if buildDir == "" {
		return "", fmt.Errorf("this package's TestMain must call harness.Main")
	}
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "effort").Output()
	if err != nil {
		return "", fmt.Errorf("find the module: %w", err)
	}
	binary := filepath.Join(buildDir, "effort")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "./cmd/effort")
	build.Dir = strings.TrimSpace(string(root))
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build effort: %w\n%s", err, output)
	}
	return binary, noteSources(build.Dir)
})

// noteSources lists the product's folders. The go command caches a test's result until something that the test
// itself opened changes, and would otherwise report a pass for a binary that is out of date.
func noteSources(root string) error {
	return filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == ".git") {
			return filepath.SkipDir
		}
		return err
	})
}

// Binary builds effort, once for each test run, puts it on the world's PATH and returns its path.
func (w *World) Binary() string {
	w.t.Helper()
	binary, err := buildEffort()
	w.must(err)
	w.link("effort", binary)
	return binary
}

// Build compiles another of the module's programs, such as "./examples/agentloop", and returns its path.
func (w *World) Build(pkg string) string {
	w.t.Helper()
	binary := filepath.Join(w.bin(), path.Base(pkg))
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, path.Join("effort", pkg)).CombinedOutput(); err != nil {
		w.t.Fatalf("build %s: %v\n%s", pkg, err, output)
	}
	return binary
}

// Effort runs effort to its end.
func (w *World) Effort(args ...string) Result {
	w.t.Helper()
	return w.Run(w.Binary(), args...)
}

// A LogLine is one line of `effort log --json`.
type LogLine struct {
	Conversation string         `json:"conversation"`
	Model        string         `json:"model"`
	ClientLevel  string         `json:"client_level"`
	Wanted       string         `json:"wanted"`
	Sent         string         `json:"sent"`
	Delivery     string         `json:"delivery"`
	Reason       string         `json:"reason"`
	Cache        string         `json:"cache"`
	Usage        map[string]any `json:"usage"`

	JSON string `json:"-"` // the whole line, for the other fields
}

// Log returns what `effort log --json` prints, oldest first.
func (w *World) Log(args ...string) []LogLine {
	w.t.Helper()
	var log []LogLine
	for text := range strings.Lines(w.Effort(append([]string{"log", "--json"}, args...)...).OK().Stdout) {
		line := LogLine{JSON: strings.TrimSpace(text)}
		if err := json.Unmarshal([]byte(text), &line); err != nil {
			w.t.Fatalf("effort log --json printed %q: %v", text, err)
		}
		log = append(log, line)
	}
	return log
}

// A Server is a running `effort serve`.
type Server struct {
	*Process
	URL string
}

// Serve starts `effort serve` with the stand-in as every upstream, and waits until it answers.
func (w *World) Serve(flags ...string) *Server {
	w.t.Helper()
	address := "127.0.0.1:" + w.freePort()
	args := slices.Concat([]string{"serve", "--listen", address}, w.upstreams("anthropic", "openai", "gemini"), flags)
	s := &Server{w.Start(w.Command(w.Binary(), args...)), "http://" + address}
	w.Eventually("effort serve to answer", func() bool {
		if s.Exited() {
			w.t.Fatal(s.Wait())
		}
		response, err := http.Get(s.URL + "/healthz")
		if err != nil {
			return false
		}
		response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
	return s
}

// Stop interrupts the server and waits for it, so that its log is complete.
func (s *Server) Stop() Result {
	s.world.t.Helper()
	s.Signal(os.Interrupt)
	return s.Wait()
}

func (w *World) freePort() string {
	w.t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.must(err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

func (w *World) upstreams(providers ...string) []string {
	var flags []string
	for _, provider := range providers {
		flags = append(flags, "--upstream", provider+"="+w.Provider.URL)
	}
	return flags
}
