package embedded

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	"effort/internal/classify"
	"effort/internal/classify/embedded/stepmodel"
	"effort/internal/router/step"
)

//go:embed steps.bin
var stepsFile []byte

var (
	stepForest  = sync.OnceValues(func() (stepmodel.Forest, error) { return stepmodel.Decode(stepsFile) })
	stepVersion = sync.OnceValue(func() string {
		sum := sha256.Sum256(stepsFile)
		return hex.EncodeToString(sum[:6])
	})
)

// Checkpoint implements classify.Checkpointer. The lease is always one generation: a reading costs next to
// nothing, so a longer one could only be staler.
func (c *Classifier) Checkpoint(_ context.Context, view classify.View) (classify.Reading, error) {
	forest, err := stepForest()
	if err != nil {
		return classify.Reading{}, fmt.Errorf("read the step model: %w", err)
	}
	reading := readingFor(view, forest.Heavy(stepmodel.Features(view)))
	reading.Classifier, reading.Version, reading.Lease, reading.LeaseConfidence = Name, stepVersion(), 1, 1
	return reading, nil
}

// readingFor sends a light step to the lowest level on offer, and a heavy one to the level above the turn's.
func readingFor(view classify.View, heavy float64) classify.Reading {
	reading := classify.Reading{Level: view.Offered[0], LevelConfidence: classify.Confidence(max(heavy, 1-heavy), 2)}
	if heavy >= 0.5 {
		above, _ := slices.BinarySearch(view.Offered, view.Turn+1)
		reading.Level = view.Offered[min(above, len(view.Offered)-1)]
	}
	// A prompt has just been judged on its text, which this model barely reads. And a doubtful reading leaves the
	// level as it is, which would strand a turn at the level that one earlier step was moved to.
	judged := view.Kind == step.Prompt || view.Kind == step.Notification || len(view.Input) > 0
	if judged || reading.LevelConfidence < view.Bar && view.Current != view.Turn {
		return classify.Reading{Level: view.Turn, LevelConfidence: 1}
	}
	return reading
}
