// Package correction keeps the levels that the user gave to requests, so that the same request gets the same level
// again. A correction is the user's latest label on a request, and owes nothing to any classifier.
package correction

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/step"
	"effort/internal/store"
)

// ErrUnknown is the error for an ID that no correction has.
var ErrUnknown = errors.New("there is no such correction")

const idLength = 8

// Correction is the level that the user last gave to a request.
type Correction struct {
	ID    string      `json:"id"`
	Level level.Level `json:"level"`
	Time  time.Time   `json:"time"`
	// Prompt is a redacted excerpt. It is empty with prompt_chars = 0.
	Prompt string `json:"prompt,omitempty"`
	// Lasts is false for a turn whose request cannot be recognised again. Its label still serves scoring and tuning.
	Lasts bool `json:"lasts"`
	// Labels are those of every turn that was corrected with this request, oldest first.
	Labels []store.Label `json:"-"`

	hash string
}

// Save labels the turn that a record starts. From then on the same request gets that level, if the result Lasts.
// With store.ErrPending the result is whole, and the label is saved later.
func Save(ctx context.Context, s *store.Store, start record.Record, deserved level.Level, now time.Time) (Correction, error) {
	switch {
	case !start.StartsTurn() || start.Kind != step.Prompt:
		return Correction{}, errors.New("only a turn that you typed can be corrected")
	case deserved < level.Low:
		return Correction{}, errors.New("a turn cannot be corrected to that level: use low, medium, high, xhigh or max")
	}
	label := store.NewLabel(start.WithPrompts(), deserved, store.ByUser, now)
	return of(label), s.SaveLabel(ctx, label)
}

func of(label store.Label) Correction {
	hash := label.PromptHash
	// An earlier release kept no hash. Its excerpt stands in where it is the whole prompt.
	if hash == "" && !strings.HasSuffix(label.Prompt, "…") {
		hash = Hash(label.Prompt, "")()
	}
	return Correction{
		ID: cmp.Or(hash, digest(label.Record))[:idLength], Level: label.Level, Time: label.Time, Prompt: label.Prompt,
		Lasts: hash != "", Labels: []store.Label{label}, hash: hash,
	}
}

// Set is a user's corrections, newest first.
type Set []Correction

// List returns the corrections in a store.
func List(ctx context.Context, s *store.Store) (Set, error) {
	labels, err := s.Labels(ctx)
	set, places := Set{}, map[string]int{}
	for _, label := range slices.Backward(labels) {
		if label.Labeller != store.ByUser {
			continue
		}
		c := of(label)
		if place, seen := places[c.hash]; seen && c.Lasts {
			set[place].Labels = slices.Insert(set[place].Labels, 0, label)
			continue
		}
		places[c.hash], set = len(set), append(set, c)
	}
	return set, err
}

// Level returns the level for the request that a result of Hash names, or Unset.
func (set Set) Level(hash func() string) level.Level {
	for _, c := range set {
		if c.Lasts && c.hash == hash() {
			return c.Level
		}
	}
	return level.Unset
}

// Forget deletes a correction's labels, and the level that it set for a next turn which has not come yet.
func Forget(ctx context.Context, s *store.Store, id string) (Correction, error) {
	set, err := List(ctx, s)
	if err != nil {
		return Correction{}, err
	}
	place := slices.IndexFunc(set, func(c Correction) bool { return strings.EqualFold(c.ID, strings.TrimSpace(id)) })
	if place < 0 {
		return Correction{}, fmt.Errorf("%w as %.40q", ErrUnknown, id)
	}
	c := set[place]
	for _, label := range c.Labels {
		err := s.UpdateControls(ctx, label.Conversation, func(controls *policy.Controls) {
			if controls.Correction.At.Equal(label.Time) {
				controls.Correction = policy.Correction{}
			}
		})
		if err != nil {
			return c, err
		}
	}
	return c, s.DeleteLabels(ctx, c.Labels)
}

// Stored implements router.Corrections.
type Stored struct{ Store *store.Store }

// Match names a request, and returns the level that the user gave to it, or Unset.
func (s Stored) Match(ctx context.Context, prompt, previousAnswer string) (hash func() string, corrected level.Level, err error) {
	hash = Hash(prompt, previousAnswer)
	set, err := List(ctx, s.Store)
	return hash, set.Level(hash), err
}
