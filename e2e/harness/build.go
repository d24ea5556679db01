package harness

import (
	"os/exec"
	"path"
	"path/filepath"
)

// Build compiles another of the module's programs, such as "./examples/agentloop", and returns its path.
func (w *World) Build(pkg string) string {
	w.t.Helper()
	binary := filepath.Join(w.bin(), path.Base(pkg))
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, path.Join("effort", pkg)).CombinedOutput(); err != nil {
		w.t.Fatalf("build %s: %v\n%s", pkg, err, output)
	}
	return binary
}
