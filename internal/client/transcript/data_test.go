//go:build !race

package transcript_test

import (
	"math"
	"testing"

	"effort/internal/client/known"
	"effort/internal/client/transcript"
	"effort/internal/router/step"
	"effort/internal/testkit/publicdata"
)

// The figures are those of ccusage 20.0.24 on the same files.
func TestTotalsAgreeWithCcusage(t *testing.T) {
	files, err := transcript.List(publicdata.Path(t, "transcripts"))
	if err != nil {
		t.Fatal(err)
	}
	totals := map[string]step.Usage{}
	summary, err := transcript.Read(t.Context(), files, transcript.Options{Formats: known.Formats(), EvidenceOnly: true}, func(r transcript.Request) {
		totals[r.Step.Client] = totals[r.Step.Client].Add(r.Outcome.Usage)
	})
	if err != nil || summary.SkippedLines > 0 {
		t.Fatalf("summary %+v, error %v", summary, err)
	}
	t.Logf("%+v\n%+v", totals, summary)
	for client, want := range map[string][4]int{
		"claude": {752_889, 53_279_308, 2_204_967_995, 8_402_323},
		"codex":  {54_705_996, 0, 1_357_569_664, 4_035_651},
	} {
		total := totals[client]
		got := [4]int{total.Input, total.CacheWrite, total.CacheRead, total.Output}
		for i := range want {
			if math.Abs(float64(got[i]-want[i])) > 0.01*float64(want[i]) {
				t.Errorf("%s: input, cache write, cache read and output are %v, want %v", client, got, want)
				break
			}
		}
	}
}
