//go:build !race

package boosted

import (
	"math"
	"os"
	"testing"

	"effort/internal/classify/embedded/stepmodel"
	"effort/internal/testkit/publicdata"
)

func TestShippedForest(t *testing.T) {
	samples, err := ReadSteps(t.Context(), publicdata.Path(t, "transcripts"))
	if err != nil {
		t.Fatal(err)
	}
	forest, report, err := Train(samples)
	t.Logf("%+v", report)
	if err != nil || report.AUC < 0.80 || report.HeavyAmongThem > 0.075 {
		t.Fatalf("the figures have fallen below those in docs/figures.md: %v", err)
	}
	file, err := os.ReadFile("../../../internal/classify/embedded/steps.bin")
	if err != nil {
		t.Fatal(err)
	}
	// A change to a transcript reader moves a few splits, so the forests are compared by what they predict.
	shipped, err := stepmodel.Decode(file)
	var gap float64
	for _, sample := range samples {
		gap += math.Abs(shipped.Heavy(sample.Features)-forest.Heavy(sample.Features)) / float64(len(samples))
	}
	if err != nil || gap > 0.025 {
		t.Errorf("the shipped forest is %.3f from a fresh one on average: run tools/train-steps (%v)", gap, err)
	}
}
