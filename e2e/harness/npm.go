package harness

import (
	"os/exec"
	"path/filepath"
	"strings"
)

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
