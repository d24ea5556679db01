package harness

import (
	"os"
	"path/filepath"
	"regexp"
)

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
