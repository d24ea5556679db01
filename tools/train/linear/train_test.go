package linear

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"effort/internal/classify/embedded"
	"effort/internal/classify/embedded/model"
	"effort/internal/router/level"
)

func underRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestShippedWeights(t *testing.T) {
	data := os.Getenv("EFFORT_TEST_DATA")
	if data == "" || underRaceDetector() {
		t.Skip("needs EFFORT_TEST_DATA, and is too slow under the race detector")
	}
	turns, err := ReadTurns(filepath.Join(data, "turns.jsonl.xz"))
	if err != nil {
		t.Fatal(err)
	}
	trained, r, err := Train(turns)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%+v", r)
	if r.Exact < 58 || r.TooLow > 18 || r.TooLowByTwo > 2 || r.LowsFound < 40 || r.Rash > 8 || r.Unfamiliar > 1 || r.CalibrationError > 6 {
		t.Error("a cross-validated figure misses its target")
	}
	// Other processors fuse multiplications with additions, which rounds differently.
	if shipped := embedded.New().Model(); runtime.GOARCH == "amd64" && !bytes.Equal(trained, shipped) {
		t.Errorf("training gives %s but %s is shipped: run tools/train", trained.Version(), shipped.Version())
	}
}

func TestWeightsHoldNoExample(t *testing.T) {
	examples, err := Examples()
	if err != nil || len(examples) < 500 {
		t.Fatalf("got %d examples, %v", len(examples), err)
	}
	for _, example := range examples {
		if len(example.Prompt) > 8 && bytes.Contains(embedded.New().Model(), []byte(example.Prompt)) {
			t.Errorf("the weights hold %q", example.Prompt)
		}
	}
}

func TestBadTrainingInputIsNamed(t *testing.T) {
	if _, err := parseExamples("= max\nhello"); err == nil || !strings.Contains(err.Error(), "hello") {
		t.Errorf("a level that cannot be picked: got %v", err)
	}
	if _, _, err := Train([]*Sample{{Owner: "one"}}); err == nil || !strings.Contains(err.Error(), "two owners") {
		t.Errorf("one owner: got %v", err)
	}
}

func TestGradientMatchesTheLoss(t *testing.T) {
	samples, err := parseExamples("= low\ncommit it\npush it\n= xhigh\nfind the race\nfix the race")
	if err != nil {
		t.Fatal(err)
	}
	samples[0].Owner, samples[2].Owner, samples[2].ReasoningTokens = "a", "a", 9000
	columns, rows := compact(samples)
	p := problem{samples: samples, rows: rows, usage: usage(samples), basis: contrasts()}
	x := make([]float64, parameters*len(columns))
	for i := range x {
		x[i] = math.Sin(float64(i))
	}
	gradient, scratch := make([]float64, len(x)), make([]float64, len(x))
	loss := p.loss(x, gradient)
	for i := range x {
		const step = 1e-6
		x[i] += step
		if slope := (p.loss(x, scratch) - loss) / step; math.Abs(slope-gradient[i]) > 1e-4 {
			t.Fatalf("parameter %d: the loss rises by %v, the gradient says %v", i, slope, gradient[i])
		}
		x[i] -= step
	}
}

func TestMinimiseFindsTheBottomOfANarrowBowl(t *testing.T) {
	x := minimise(func(x, gradient []float64) float64 {
		gradient[0], gradient[1] = 200*(x[0]-3), 2*(x[1]+1)
		return 100*(x[0]-3)*(x[0]-3) + (x[1]+1)*(x[1]+1)
	}, 2, 30)
	if math.Hypot(x[0]-3, x[1]+1) > 1e-6 {
		t.Errorf("got %v, want [3 -1]", x)
	}
}

func TestMeasure(t *testing.T) {
	predict := func(label, pick level.Level, weight float64, unfamiliar bool) prediction {
		var scores model.Scores
		scores[pick-level.Low] = 50
		return prediction{&Sample{Label: label}, weight, scores, unfamiliar}
	}
	got := measure([]prediction{
		predict(level.Low, level.Low, 3, false),
		predict(level.Low, level.Low, 1, true),
		predict(level.High, level.Low, 1, false),
		predict(level.XHigh, level.High, 5, false),
	}, 0.5)
	got.LogLoss = 0
	want := Report{Threshold: 0.5, Exact: 30, TooLow: 60, TooLowByTwo: 10, LowsFound: 75, Rash: 25, Unfamiliar: 10, CalibrationError: 60}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOwnersAreCapped(t *testing.T) {
	samples := []*Sample{{Owner: "small"}}
	for range 4 * ownerCap {
		samples = append(samples, &Sample{Owner: "large"})
	}
	if weights := sampleWeights(samples); weights[0] != 1 || weights[1] != 0.25 {
		t.Errorf("got %v, want [1 0.25]", weights[:2])
	}
}
