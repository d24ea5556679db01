package model

import (
	"testing"

	"effort/internal/classify/embedded/feature"
)

func TestEncodedModelScores(t *testing.T) {
	weights := make([]Scores, feature.Size)
	weights[0], weights[feature.Size-1] = Scores{1, -0.5, 0, 0}, Scores{0, 1, 0.25, -2}
	language := EncodeLanguage(new([Triples]float64), map[uint32]float64{7: -1.5, 3: 2})
	m := Encode(weights, 0.625, language)

	got := m.Score([]feature.Feature{{Index: 0, Value: 2}, {Index: feature.Size - 1, Value: 1}})
	if want := (Scores{2, 0, 0.25, -2}); got != want || m.Threshold() != 0.625 {
		t.Errorf("got %v at threshold %v, want %v at 0.625", got, m.Threshold(), want)
	}
	if odds, known := m.Language().find(7); !known || odds != -1.5 {
		t.Errorf("word 7: got %v, %v", odds, known)
	}
	weights[5][0] = 1
	if Encode(weights, 0.625, language).Version() == m.Version() {
		t.Error("other weights have the same version")
	}
}
