package classify

import (
	"testing"

	"effort/internal/router/level"
)

func TestLevelIsTheHigherOfEffortAndWorkAtTheThreshold(t *testing.T) {
	verdict := Verdict{Effort: Probabilities{Low: 0.5, Medium: 0.25, High: 0.125, XHigh: 0.125}, Threshold: 0.6}
	for threshold, want := range map[float64]level.Level{0: level.Medium, 0.5: level.Low, 0.8: level.High, 0.95: level.XHigh} {
		if got := verdict.Level(threshold); got != want {
			t.Errorf("threshold %v: got %v, want %v", threshold, got, want)
		}
	}
	verdict.Work = Probabilities{High: 1}
	if got := verdict.Level(0.5); got != level.High {
		t.Errorf("hard work under a low effort: got %v", got)
	}
}
