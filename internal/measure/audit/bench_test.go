package audit_test

import (
	"os"
	"testing"

	"effort/internal/client/transcript"
	"effort/internal/measure/audit"
)

// BenchmarkRun audits the folder that EFFORT_BENCH_TRANSCRIPTS names. It is for profiling.
func BenchmarkRun(b *testing.B) {
	files, err := transcript.List(os.Getenv("EFFORT_BENCH_TRANSCRIPTS"))
	if err != nil {
		b.Skip("EFFORT_BENCH_TRANSCRIPTS names no folder")
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := audit.Run(b.Context(), input(files)); err != nil {
			b.Fatal(err)
		}
	}
}
