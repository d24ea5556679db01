package boosted

import (
	"math/rand/v2"
	"testing"

	"effort/internal/classify/embedded/stepmodel"
)

func TestAUCCountsATieAgainstTheModel(t *testing.T) {
	at := func(heavy float64, reasoning int) prediction { return prediction{Sample{Reasoning: reasoning}, heavy} }
	if got := auc([]prediction{at(0.1, 0), at(0.5, 0), at(0.5, 900), at(0.9, 900)}, 200); got != 0.75 {
		t.Errorf("got %v", got)
	}
}

func TestForestLearnsAnInteractionAndSurvivesItsFile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var samples []Sample
	for i := range 600 {
		s := Sample{Owner: []string{"a", "b"}[i%2], Features: []float32{random.Float32(), random.Float32(), random.Float32()}}
		if s.Features[0] > 0.5 && s.Features[2] < 0.5 {
			s.Reasoning = stepmodel.HeavyTokens
		}
		samples = append(samples, s)
	}
	forest, report, err := Train(samples)
	if err != nil || report.AUC < 0.95 {
		t.Fatalf("%+v, %v", report, err)
	}
	file, _ := forest.Encode()
	read, err := stepmodel.Decode(file)
	if heavy := []float32{0.9, 0.5, 0.1}; err != nil || read.Heavy(heavy) != forest.Heavy(heavy) || read.Heavy(heavy) < 0.5 {
		t.Errorf("got %v, %v", read.Heavy(heavy), err)
	}
}
