package policy_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Replay and every client share the core only for as long as it does no I/O of its own.
func TestCoreImportsNoIO(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{join .Imports "\n"}}`, ".", "../shift", "../step", "../level").Output()
	if err != nil {
		t.Fatal(err)
	}
	forbidden := []string{"os", "os/exec", "io", "net", "net/http", "database/sql", "math/rand", "math/rand/v2", "crypto/rand", "log", "log/slog", "effort/internal/router", "effort/internal/store"}
	for _, imported := range strings.Fields(string(out)) {
		if slices.Contains(forbidden, imported) {
			t.Errorf("the pure core imports %s", imported)
		}
	}
}
