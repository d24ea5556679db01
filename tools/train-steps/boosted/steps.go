// Package boosted fits the step model to real transcripts and cross-validates it. Only the trainer imports it.
package boosted

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"effort/internal/catalog"
	"effort/internal/classify"
	"effort/internal/classify/embedded/stepmodel"
	"effort/internal/client/known"
	"effort/internal/client/transcript"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

// Sample is one model call: what was known before it, and how much it went on to reason.
type Sample struct {
	Owner, Client string
	Features      []float32
	Reasoning     int
}

type manifestEntry struct {
	File     string `json:"file"`
	Client   string `json:"client"`
	Repo     string `json:"repo"`
	Reliable bool   `json:"output_tokens_reliable"`
}

// ReadSteps reads the transcripts that a folder's manifest.jsonl lists, less those that undercount their output.
func ReadSteps(ctx context.Context, dir string) ([]Sample, error) {
	manifest, err := os.Open(filepath.Join(dir, "manifest.jsonl"))
	if err != nil {
		return nil, err
	}
	defer manifest.Close()
	var samples []Sample
	// A resumed conversation repeats the requests of the one that it came from.
	seen := map[string]bool{}
	for lines := json.NewDecoder(manifest); lines.More(); {
		var entry manifestEntry
		if err := lines.Decode(&entry); err != nil {
			return nil, fmt.Errorf("read the manifest: %w", err)
		}
		// These pi logs record no reasoning.
		if !entry.Reliable || entry.Client == "pi" {
			continue
		}
		owner, _, _ := strings.Cut(entry.Repo, "/")
		replay := newReplay()
		_, err := transcript.Read(ctx, []transcript.File{{Path: filepath.Join(dir, entry.File)}}, transcript.Options{Formats: known.Formats()}, func(request transcript.Request) {
			request.Outcome.Usage.Reasoning = reasoning(request)
			if features := replay.features(ctx, request); features != nil && !seen[request.Step.ID] {
				seen[request.Step.ID] = true
				samples = append(samples, Sample{owner, request.Step.Client, features, request.Outcome.Usage.Reasoning})
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return samples, nil
}

// reasoning returns the tokens that a reply spent thinking. Claude's are estimated: output less what is visible.
func reasoning(request transcript.Request) int {
	const bytesPerToken = 3
	usage := request.Outcome.Usage
	if usage.Reasoning > 0 || !request.Thought {
		return usage.Reasoning
	}
	return max(0, usage.Output-request.VisibleBytes/bytesPerToken)
}

// replay takes its views from the live router, so that the model is trained on exactly what it will be shown.
// It stands in for the classifier and the catalog, in such a way that every step gets a checkpoint.
type replay struct {
	router *router.Router
	seen   []float32
}

func newReplay() *replay {
	r := &replay{}
	settings := router.Settings{
		Policy:      policy.Settings{Mode: policy.Enforce, Floor: level.Low, Ceiling: level.XHigh, Steps: policy.Checkpoint, Seats: []policy.Seat{{Name: "any"}}},
		ShiftBudget: math.Inf(1), Catalog: r, Classifier: r,
	}
	r.router = &router.Router{Settings: func() router.Settings { return settings }, Store: &router.Memory{}}
	return r
}

func (r *replay) features(ctx context.Context, request transcript.Request) []float32 {
	st := request.Step
	st.ClientLevel, st.Seat, st.Wire.InBand, r.seen = level.Medium, "any", nil, nil
	r.router.Finish(ctx, r.router.Decide(ctx, st).Record, step.Outcome{Usage: request.Outcome.Usage})
	return r.seen
}

func (r *replay) Lookup(id string, _ time.Time) catalog.Model {
	return catalog.Model{ID: id, Known: true, Levels: []level.Level{level.Low, level.Medium, level.High, level.XHigh, level.Max}, InBand: catalog.AnyStep}
}

func (r *replay) Classify(context.Context, classify.Input) (classify.Verdict, error) {
	return classify.Verdict{Unfamiliar: true}, nil
}

func (r *replay) Checkpoint(_ context.Context, view classify.View) (classify.Reading, error) {
	r.seen = stepmodel.Features(view)
	return classify.Reading{}, nil
}
