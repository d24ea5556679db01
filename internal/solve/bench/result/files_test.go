package result

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"effort/internal/router/level"
	"effort/internal/solve/ladder"
)

func TestResultsMergeInOrderOfTimeAndSurviveAnEditor(t *testing.T) {
	dir := t.TempDir()
	edited, below := filepath.Join(dir, "results.jsonl"), filepath.Join(dir, "shard", "results-2.jsonl")
	row := func(task string, year int) Row {
		return Row{Task: task, Setting: ladder.Rungs{level.Low}, Ended: time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)}
	}
	if err := errors.Join(
		os.WriteFile(edited, []byte("\ufeff\r\n"+`{"task":"a","setting":["high"]}`), 0o600), Append(edited, row("c", 2027)),
		os.Mkdir(filepath.Dir(below), 0o700), Append(below, row("b", 2026)),
	); err != nil {
		t.Fatal(err)
	}
	if rows, err := Read(dir); err != nil || len(rows) != 3 || rows[0].Task+rows[1].Task+rows[2].Task != "abc" {
		t.Errorf("got %+v, %v", rows, err)
	}
	if err := Append(below, Row{Task: "no setting"}); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), "results-2.jsonl:2 is not a result") {
		t.Errorf("got %v", err)
	}
}
