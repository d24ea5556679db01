package router_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"effort/internal/catalog"
	"effort/internal/classify"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

const (
	low    = level.Low
	medium = level.Medium
	high   = level.High
	xhigh  = level.XHigh
)

// models names each model after how it takes a change.
type models struct{}

func (models) Lookup(id string, _ time.Time) catalog.Model {
	model := catalog.Model{
		ID: id, Known: true, Levels: []level.Level{low, medium, high, xhigh, level.Max},
		ShortLifetime: 5 * time.Minute, LongLifetime: time.Hour,
		Price: catalog.Price{Input: 4, Write: 5, WriteLong: 8, Read: 0.2, Output: 20},
	}
	switch id {
	case "no-xhigh":
		model.Levels = []level.Level{low, medium, high, level.Max}
	case "no-effort":
		model.Levels = nil
	case "top-level":
	default:
		model.InBand = catalog.InBand(id)
	}
	return model
}

type classifierFunc func(classify.Input) (classify.Verdict, error)

func (f classifierFunc) Classify(_ context.Context, in classify.Input) (classify.Verdict, error) {
	return f(in)
}

// firstWord picks the level that a prompt starts with.
func firstWord(in classify.Input) (classify.Verdict, error) {
	return classify.Verdict{Threshold: 0.6, Sufficient: 1, Effort: map[string]classify.Probabilities{
		"low": {Low: 1}, "medium": {Medium: 1}, "high": {High: 1}, "xhigh": {XHigh: 1},
	}[strings.Fields(in.Prompt)[0]]}, nil
}

// rig is a client on one conversation, with a clock of its own.
type rig struct {
	t        *testing.T
	router   *router.Router
	store    *router.Memory
	settings router.Settings
	now      time.Time
	base     step.Step
	// outcome is what the provider answers to every request.
	outcome step.Outcome
}

func newRig(t *testing.T, model string, usual level.Level) *rig {
	r := &rig{
		t: t, store: &router.Memory{}, now: time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC),
		base:    step.Step{Conversation: "c", Model: model, ClientLevel: usual, Wire: step.Wire{Fresh: true}},
		outcome: step.Outcome{Status: 200, Usage: step.Usage{CacheRead: 100_000, Output: 1000}, CacheSeconds: 300},
		settings: router.Settings{
			Policy:      policy.Settings{Mode: policy.Enforce, Goal: policy.Balanced, Steps: policy.Raise},
			ShiftBudget: 0.02, Catalog: models{}, Classifier: classifierFunc(firstWord),
		},
	}
	r.router = &router.Router{Settings: func() router.Settings { return r.settings }, Store: r.store, Now: func() time.Time { return r.now }}
	return r
}

func (r *rig) send(edit func(*step.Step)) record.Record {
	st := r.base
	edit(&st)
	r.now = r.now.Add(time.Second)
	decision := r.router.Decide(r.t.Context(), st)
	r.base.Wire.Fresh = false
	return r.router.Finish(r.t.Context(), decision.Record, r.outcome)
}

func (r *rig) prompt(text string) record.Record {
	return r.send(func(st *step.Step) { st.Kind, st.Text = step.Prompt, text })
}

func (r *rig) tools(results ...step.Result) record.Record {
	return r.send(func(st *step.Step) {
		st.Kind = step.Continuation
		for _, result := range results {
			st.Tools = append(st.Tools, step.Tool{Name: "sh", Result: result})
		}
	})
}

func (r *rig) expect(got record.Record, sent level.Level, delivery shift.Delivery, note policy.Note) {
	r.t.Helper()
	if got.Sent != sent || got.Delivery != delivery || got.Note != note {
		r.t.Errorf("sent %v, %s, %q (%s); want %v, %s, %q", got.Sent, got.Delivery, got.Note, got.Reason, sent, delivery, note)
	}
}
