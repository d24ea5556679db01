package router_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"effort/internal/classify"
	"effort/internal/classify/model"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

// smallModel gives one reply, or fails when that is empty.
type smallModel struct {
	model.Client
	reply string
	asked atomic.Int32
}

func (m *smallModel) Ask(context.Context, model.Question) (model.Reply, error) {
	m.asked.Add(1)
	if m.reply == "" {
		return model.Reply{}, &classify.Failure{Brief: "http 503"}
	}
	return model.Reply{Text: m.reply}, nil
}

// alwaysLow stands for the embedded classifier.
type alwaysLow struct{}

func (alwaysLow) Classify(context.Context, classify.Input) (classify.Verdict, error) {
	return classify.Verdict{Classifier: "embedded", Effort: classify.Probabilities{Low: 1}, Threshold: 0.5, Sufficient: 1}, nil
}

func (alwaysLow) Checkpoint(context.Context, classify.View) (classify.Reading, error) {
	return classify.Reading{Level: low}, nil
}

func judgedByModel(t *testing.T, reply string) (*served, *smallModel) {
	s, small := newServed(t, high), &smallModel{reply: reply}
	s.settings.Fallback = alwaysLow{}
	s.settings.Classifier = &model.Classifier{Asker: small, Embedded: alwaysLow{}, Price: func(string, step.Usage) float64 { return 1 }}
	return s, small
}

func TestAModelThatFailsGivesWayToTheEmbeddedPickAndIsPaused(t *testing.T) {
	s, small := judgedByModel(t, "")
	for range 5 {
		s.want(s.send(typed("tidy up")), low, "")
	}
	if asked := small.asked.Load(); asked != 3 || len(s.notices) != 2 {
		t.Errorf("asked %d times, want 3; want one notice each of the failure and the pause, got %q", asked, s.notices)
	}
	s.pass(5 * time.Minute)
	small.reply = "xhigh"
	s.want(s.send(typed("tidy up")), xhigh, "")
}

func TestAModelIsAskedOnlyAboutTypedTextAndEachCallIsCounted(t *testing.T) {
	s, small := judgedByModel(t, "medium")
	s.settings.Policy.Steps = policy.Checkpoint
	rec := s.send(typed("one\ntwo"), func(st *step.Step) { st.Queued = []string{"one", "two"} })
	if cost := rec.Call.Cost + rec.Judging.OtherCost; cost != 3 {
		t.Errorf("three calls at a dollar each cost $%v", cost)
	}
	if rec = s.send(called(fileRead("a.go", "package a"))); rec.Checkpoint == nil || small.asked.Load() != 3 {
		t.Errorf("want a checkpoint from the embedded classifier and no second look; got %+v after %d calls", rec.Checkpoint, small.asked.Load())
	}
	if kept, _ := s.store.Note(t.Context(), "memory/c/", s.now(), new(any)); kept {
		t.Error("prompts were stored, which the model never reads")
	}
}
