package cli

import (
	"testing"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
	"effort/internal/store"
)

func (m *machine) labels() []store.Label {
	m.t.Helper()
	labels, err := m.store.Labels(m.t.Context())
	if err != nil {
		m.t.Fatal(err)
	}
	return labels
}

func TestWrongLabelsTheLastTypedTurnAndSetsTheNext(t *testing.T) {
	m := newMachine(t)
	typed := m.say(threadA, "low but it was hard")
	notification := m.prompt(threadA, "medium a job ended")
	notification.Kind = step.Notification
	m.send(notification, cachedReply)

	m.effort("wrong", "XHigh").has(shortA, "low but it was hard", "it went out at low", "next prompt there asks for xhigh")
	labels := m.labels()
	if len(labels) != 1 || labels[0].Record != typed.ID || labels[0].Level != level.XHigh || labels[0].Prompt != "low but it was hard" ||
		labels[0].Labeller != store.ByUser || labels[0].Classifier != "test" || labels[0].Version != "v1" {
		t.Errorf("labels: %+v", labels)
	}
	if next, later := m.say(threadA, "low next"), m.say(threadA, "low later"); next.Sent != level.XHigh || later.Sent != level.Low {
		t.Errorf("sent %s and then %s, want xhigh and then low", next.Sent, later.Sent)
	}
	m.exits(exitUsage, "wrong", "huge").has("use low, medium")
	m.exits(exitUsage, "wrong").has("effort wrong high")
}

func TestWrongInShadowModeOnlyLabels(t *testing.T) {
	m := newMachine(t)
	m.mode = policy.Shadow
	m.say(threadA, "low commit")
	m.effort("wrong", "high").has("Only the label was kept", "shadow mode")
	m.mode = policy.Enforce
	if rec := m.say(threadA, "low commit"); rec.Sent != level.Low || len(m.labels()) != 1 {
		t.Errorf("sent %s with %d labels, want low and one", rec.Sent, len(m.labels()))
	}
}

func TestWrongDoesNotGuess(t *testing.T) {
	m := newMachine(t)
	here := m.dir
	m.age = 2 * time.Hour
	m.say("idle", "low idle")
	m.age, m.dir = 0, "/elsewhere"
	m.say("away", "low away")
	m.exits(exitFailure, "wrong", "high").has("low idle", "low away")

	m.dir = here
	m.say(threadA, "low first")
	m.effort("wrong", "high").has("low first")

	m.say(threadB, "low second")
	m.exits(exitFailure, "wrong", "high").has(shortA, shortB, "--conversation").lacks("idle", "away")
	if labels := m.labels(); len(labels) != 1 {
		t.Errorf("labels: %+v", labels)
	}
	m.effort("wrong", "high", "-c", shortB).has("low second")
	t.Setenv("CLAUDE_CODE_SESSION_ID", threadA)
	m.effort("wrong", "high").has("low first")
}
