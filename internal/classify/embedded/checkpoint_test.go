package embedded

import (
	"slices"
	"testing"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

func midTurn() classify.View {
	return classify.View{
		Kind: step.Continuation, Turn: level.Medium, Current: level.Medium, Bar: 0.85, Generation: 8, NewCalls: 1,
		Offered: []level.Level{level.Low, level.Medium, level.High, level.XHigh},
	}
}

func TestReadingMovesOnlyWhenSureAndNeverStrandsATurn(t *testing.T) {
	for name, c := range map[string]struct {
		heavy   float64
		kind    step.Kind
		current level.Level
		want    level.Level // Unset when the reading is under the bar
	}{
		"surely light":          {0.02, step.Continuation, level.Medium, level.Low},
		"surely heavy":          {0.98, step.Continuation, level.Medium, level.High},
		"doubtful":              {0.2, step.Continuation, level.Medium, level.Unset},
		"doubtful after a drop": {0.2, step.Continuation, level.Low, level.Medium},
		"a prompt":              {0.02, step.Prompt, level.Medium, level.Medium},
	} {
		view := midTurn()
		view.Kind, view.Current = c.kind, c.current
		reading := readingFor(view, c.heavy)
		if reading.LevelConfidence < view.Bar {
			reading.Level = level.Unset
		}
		if reading.Level != c.want {
			t.Errorf("%s: %+v", name, reading)
		}
	}
}

func TestShippedModelTellsAQuietLoopFromAStruggle(t *testing.T) {
	quiet, struggle := midTurn(), midTurn()
	quiet.Calls = []step.Tool{{Name: "Bash", Input: "git add -A", Result: step.OK}}
	quiet.Recent = slices.Repeat([]step.Usage{{CacheRead: 40_000, Output: 90}}, 8)
	struggle.Calls, struggle.NewFailures = []step.Tool{{Name: "Bash", Input: "go test ./...", Result: step.Failed, Output: "FAIL: panic"}}, 1
	struggle.Recent = slices.Repeat([]step.Usage{{CacheRead: 40_000, Output: 2000, Reasoning: 1500}}, 8)
	if got, err := New().Checkpoint(t.Context(), quiet); err != nil || got.Level != level.Low || got.LevelConfidence < quiet.Bar || got.Lease != 1 {
		t.Errorf("quiet: %+v, %v", got, err)
	}
	if got, _ := New().Checkpoint(t.Context(), struggle); got.Level == level.Low && got.LevelConfidence >= struggle.Bar {
		t.Errorf("struggle: %+v", got)
	}
}
