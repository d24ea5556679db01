package harness

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// basics are the machine's own programs that clients and scripted commands may use. Nothing else is on a
// world's PATH, so a client that is installed on the machine can never be run by mistake.
var basics = strings.Fields(`
	awk basename bash cat chmod cp cut date dirname echo env false find git grep head id ln ls mkdir mktemp mv
	node printf ps pwd readlink rm sed sh sleep sort stty tail tee test touch tr true uname wc which xargs`)

func (w *World) bin() string { return filepath.Join(w.root, "bin") }

// toolPath is where scripts/install-tools puts a command.
func toolPath(command string) string {
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	return filepath.Join(cmp.Or(os.Getenv("EFFORT_TEST_TOOLS"), filepath.Join(cache, "effort-test")), "bin", command)
}

// findProgram prefers a pinned copy to the machine's.
func findProgram(command string) (string, error) {
	if path, err := exec.LookPath(toolPath(command)); err == nil {
		return path, nil
	}
	return exec.LookPath(command)
}

func (w *World) linkBasics() {
	w.t.Helper()
	for _, command := range basics {
		if path, err := findProgram(command); err == nil {
			w.link(command, path)
		}
	}
}

func (w *World) link(command, path string) {
	w.t.Helper()
	if err := os.Symlink(path, filepath.Join(w.bin(), command)); !os.IsExist(err) {
		w.must(err)
	}
}

// Need puts a command from e2e/clients/versions.txt on the world's PATH and returns its path.
func (w *World) Need(command string) string {
	w.t.Helper()
	path, err := exec.LookPath(toolPath(command))
	if err != nil {
		w.missing(command + " is not installed for the tests; run scripts/install-tools")
	}
	w.link(command, path)
	return path
}

// Swap makes a command start another pinned version of its program, such as "claude-previous".
// Call it before the client is made.
func (w *World) Swap(command, version string) {
	w.t.Helper()
	w.link(command, w.Need(version))
}

// missing skips the test. Under scripts/test, which promises to run everything, it fails it.
func (w *World) missing(message string) {
	w.t.Helper()
	if os.Getenv("EFFORT_TEST_REQUIRE_TOOLS") != "" {
		w.t.Fatal(message)
	}
	w.t.Skip(message)
}
