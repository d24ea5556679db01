package harness

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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

var notInPackageFolder = regexp.MustCompile(`[^A-Za-z0-9.]`)

// NeedLibrary lets scripts in the project import an npm package from e2e/clients/versions.txt, named as it is there.
func (w *World) NeedLibrary(pinned string) {
	w.t.Helper()
	modules := filepath.Join(toolPath(""), "..", "ready", "npm-"+notInPackageFolder.ReplaceAllString(pinned, "-"), "node_modules")
	if _, err := os.Stat(modules); err != nil {
		w.missing(pinned + " is not installed for the tests; run scripts/install-tools")
	}
	w.must(os.Symlink(modules, filepath.Join(w.Project, "node_modules")))
}

// NeedNPM puts npm on the world's PATH, offline, and returns the folder for the commands of a global install.
func (w *World) NeedNPM() (bin string) {
	w.t.Helper()
	npm, err := findProgram("npm")
	if err != nil {
		w.missing("npm is not installed; install Node")
	}
	w.link("npm", npm)
	prefix := filepath.Join(w.Home, "npm")
	w.Setenv("npm_config_prefix", prefix)
	w.Setenv("npm_config_offline", "true")
	w.Setenv("npm_config_audit", "false")
	w.Setenv("npm_config_update_notifier", "false")
	return filepath.Join(prefix, "bin")
}

// NeedGo puts the machine's Go on the world's PATH, offline and with its caches, so that a build is quick.
func (w *World) NeedGo() {
	w.t.Helper()
	names := []string{"GOROOT", "GOCACHE", "GOMODCACHE", "CGO_ENABLED"}
	values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	w.must(err)
	for i, value := range strings.Split(strings.TrimSpace(string(values)), "\n") {
		w.Setenv(names[i], value)
	}
	w.Setenv("GOPROXY", "off")
	// With cgo on, the cached packages are tied to the C compiler, which the go command has to find.
	for _, command := range []string{"gcc", "clang", "as", "ld"} {
		if path, err := exec.LookPath(command); err == nil {
			w.link(command, path)
		}
	}
	w.link("go", filepath.Join(w.env["GOROOT"], "bin", "go"))
}
