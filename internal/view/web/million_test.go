//go:build unix

package web

import (
	"cmp"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"effort/internal/view/report"
)

// BenchmarkMillionRecords has every turn in the trial, which is the most that a page can have to read.
// Filling the store takes minutes, so EFFORT_TEST_MILLION can name a folder that keeps it.
func BenchmarkMillionRecords(b *testing.B) {
	d := dashboardIn(b, cmp.Or(os.Getenv("EFFORT_TEST_MILLION"), b.TempDir()))
	invention{turns: 62_500, stepsPerTurn: 16, days: 90, trial: true}.fill(b, d.Store)
	handler := d.Handler()
	// A page of so large a store does not wait for the trial, which is measured on its own below.
	send(handler, home, nil, nil)
	send(handler, home+"?since=all", nil, nil)
	d.waitForRuns(2)
	for _, page := range []struct{ name, path, has string }{
		{"overview", "", "Adjusted change"},
		{"overview of all time", "?since=all", "Adjusted change"},
		{"conversations", "conversations?since=all&page=300", "Page 300 of 313"},
		{"search for common words", "conversations?since=all&q=the+with", "Page 1 of"},
		{"search that finds nothing", "conversations?since=all&q=kubernetes", "No conversation fits"},
		{"search by everything", "conversations?q=webhook+tuesday&model=claude-sonnet-5-6&client=claude&project=/home/demo/shop&from=2026-10-01", "Page 1 of"},
		{"conversation", "conversation?id=demo-1", "Turn 8"},
	} {
		measure(b, page.name, func(b *testing.B) {
			if got := send(handler, home+page.path, nil, nil); got.Code != http.StatusOK || !strings.Contains(got.Body.String(), page.has) {
				b.Fatal(got.Body)
			}
		})
	}
	measure(b, "trial", func(b *testing.B) {
		_, err := report.LoadTrial(b.Context(), report.Input{Config: d.Config, Store: d.Store, Now: now})
		must(b, err)
	})
	measure(b, "report", func(b *testing.B) {
		_, err := report.Build(b.Context(), report.Input{Config: d.Config, Store: d.Store, Since: now.AddDate(0, 0, -90), Now: now})
		must(b, err)
	})
	measure(b, "status", func(b *testing.B) {
		all, err := report.LoadConversations(b.Context(), d.Store, now)
		must(b, err)
		if status := report.BuildStatus(b.Context(), report.StatusInput{Config: d.Config, Conversations: all}); len(status.Problems) > 0 {
			b.Fatal(status.Problems)
		}
	})
}

// measure adds the time of all cores, which a busy machine does not inflate as it does the time elapsed.
func measure(b *testing.B, name string, once func(*testing.B)) {
	b.Run(name, func(b *testing.B) {
		used := func() time.Duration {
			var usage syscall.Rusage
			must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
			return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
		before := used()
		for b.Loop() {
			once(b)
		}
		b.ReportMetric(float64((used()-before).Milliseconds())/float64(b.N), "cpu-ms/op")
	})
}
