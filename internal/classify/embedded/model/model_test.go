package model

import (
	"testing"

	"effort/internal/classify/embedded/feature"
)

func TestAdjustedModelScores(t *testing.T) {
	blank := make(Model, size).signed()
	m := blank.Adjusted(map[uint32]Scores{0: {1, -0.5, 0, 0}, feature.Size - 1: {0, 1, 0.25, -2}})

	got := m.Score([]feature.Feature{{Index: 0, Value: 2}, {Index: feature.Size - 1, Value: 1}})
	if want := (Scores{2, 0, 0.25, -2}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if !m.Intact() || !blank.Intact() || m.Version() == blank.Version() {
		t.Error("want two whole models with a version each")
	}
	if m[size-1]++; m.Intact() || blank[:size-1].Intact() {
		t.Error("a damaged model passes for whole")
	}
}
