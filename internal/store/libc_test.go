package store_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// The driver's generated code is only known to work with the very version of libc in its own go.mod.
func TestSQLiteGetsTheLibcThatItAsksFor(t *testing.T) {
	module := func(field, path string) string {
		out, err := exec.Command("go", "list", "-m", "-f", "{{."+field+"}}", path).Output()
		if err != nil {
			t.Fatalf("go list -m %s: %v", path, err)
		}
		return strings.TrimSpace(string(out))
	}
	required, err := os.ReadFile(module("GoMod", "modernc.org/sqlite"))
	if err != nil {
		t.Fatal(err)
	}
	_, rest, found := strings.Cut(string(required), "modernc.org/libc ")
	if !found {
		t.Fatal("the driver no longer requires modernc.org/libc: remove this test, and the exclusion in go.mod")
	}
	if want, got := strings.Fields(rest)[0], module("Version", "modernc.org/libc"); got != want {
		t.Errorf("the build has modernc.org/libc %s, and the driver asks for %s: require that in go.mod, and exclude later ones", got, want)
	}
}
