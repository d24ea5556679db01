package editlog_test

import (
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"effort/internal/door/proxy/editlog"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/store"
	"effort/internal/wire"
)

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestMemoryGrowsInLineWithTheEdits(t *testing.T) {
	s := store.Open(filepath.Join(t.TempDir(), "db"), store.Options{})
	defer s.Close()
	// Two processes take turns, so each reads the other's edits from the store.
	logs := []*editlog.Log{editlog.New(s, ""), editlog.New(s, "")}
	const turns, mostForEach = 300, 4 << 10
	var h wire.History
	h.Marks = func(reply int) []wire.Hash { return h.Replies[reply : reply+1] }
	before := liveHeap()
	for turn := range turns {
		h.Next = wire.Sum([]byte(strconv.Itoa(turn)))
		cursor, err := logs[turn/10%2].Find(t.Context(), editlog.Link{}, h, step.Step{})
		if found := len(cursor.Edits()); err != nil || found != turn {
			t.Fatalf("turn %d has %d edits: %v", turn, found, err)
		}
		if err = cursor.Add(t.Context(), []wire.Edit{{Kind: wire.InHistory, Model: "model", Level: level.Low, At: h.Next}}); err == nil {
			err = cursor.Tie(t.Context(), []wire.Hash{h.Next})
		}
		if err != nil {
			t.Fatal(err)
		}
		h.Replies = append(h.Replies, h.Next)
	}
	if each := (liveHeap() - before) / turns; each > mostForEach {
		t.Errorf("each turn holds %d bytes", each)
	}
	runtime.KeepAlive(logs)
}
