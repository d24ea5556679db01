//go:build unix

package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"effort/internal/catalog"
	"effort/internal/client"
	"effort/internal/config"
)

func TestAClientThatHangsIsGivenUpOn(t *testing.T) {
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "codex"), []byte("#!/bin/sh\n/bin/sleep 3600"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	if got, _ := checkClient(t.Context(), client.Client{Name: "codex"}, 50*time.Millisecond); got.State != Warning || !strings.Contains(got.Detail, "within 50ms") {
		t.Errorf("got %+v", got)
	}
}

func TestAnOldCatalogIsAWarning(t *testing.T) {
	for days, want := range map[int]State{-1: OK, 90: OK, 91: Warning} {
		if got := checkCatalog(config.PathsIn(t.TempDir()), catalog.Date().AddDate(0, 0, days)); got.State != want {
			t.Errorf("after %d days: got %+v", days, got)
		}
	}
}

func TestAStoreThatCannotBeCreatedIsAProblem(t *testing.T) {
	if got := checkCreatable(filepath.Join(os.DevNull, "home", "effort.db")); got.State != Problem || got.Fix == "" {
		t.Errorf("got %+v", got)
	}
}
