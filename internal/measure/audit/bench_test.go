package audit_test

import (
	"os"
	"testing"

	"effort/internal/classify/embedded"
	"effort/internal/client/transcript"
	"effort/internal/measure/audit"
)

// BenchmarkRun audits the folder that EFFORT_BENCH_TRANSCRIPTS names. It is for profiling.
func BenchmarkRun(b *testing.B) {
	files, err := transcript.List(os.Getenv("EFFORT_BENCH_TRANSCRIPTS"))
	if err != nil {
		b.Skip("EFFORT_BENCH_TRANSCRIPTS names no folder")
	}
	in := input(files)
	in.Settings.Classifier, in.TurnBudget = embedded.New(), 260
	b.ReportAllocs()
	for b.Loop() {
		if _, err := audit.Run(b.Context(), in); err != nil {
			b.Fatal(err)
		}
	}
}
