package logs

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestTheLogIsPrivateBoundedAndRedacted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "effort.log")
	log := File(path)
	log.Error("first")
	if err := os.Truncate(path, maxLogBytes); err != nil {
		t.Fatal(err)
	}
	log.Error("second", "error", errors.New("dial https://me:hunter2@gateway.example"))
	text, _ := os.ReadFile(path)
	if len(text) > 200 || !strings.Contains(string(text), "https://[redacted]@gateway") {
		t.Errorf("got %.300q", text)
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}
