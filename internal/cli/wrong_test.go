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

	m.effort("wrong", "XHigh").has(shortA, "low but it was hard", "deserved xhigh, and went out at low", "next prompt there asks for xhigh")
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
	m.effort("wrong", "high").has("Nothing changes there yet", "shadow mode")
	m.mode = policy.Enforce
	if rec := m.say(threadA, "low push"); rec.Sent != level.Low || len(m.labels()) != 1 {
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

func TestCorrectionLastsUntilItIsForgotten(t *testing.T) {
	m := newMachine(t)
	m.say(threadA, "low tidy the branches")
	m.effort("wrong", "xhigh").has("in any conversation")
	if rec := m.say(threadB, "low  Tidy the branches."); rec.Sent != level.XHigh {
		t.Errorf("another conversation sent %s: %s", rec.Sent, rec.Reason)
	}
	m.effort("why", "-c", shortB).has(policy.RememberedReason)
	m.effort("pick", "LOW tidy the branches!").has("xhigh: " + policy.RememberedReason)

	byHand := m.prompt("by hand", "low tidy the branches")
	byHand.SetByHand = true
	if rec := m.send(byHand, cachedReply); rec.Sent != level.Medium {
		t.Errorf("a level set by hand became %s", rec.Sent)
	}

	id := m.labels()[0].PromptHash[:8]
	m.effort("wrong", "--list").has(id, "xhigh", "tidy the branches")
	m.effort("route", "wrong", "list").has(id).lacks("Conversation")
	m.effort("wrong", "--forget", id).has("Forgot")
	m.exits(exitFailure, "wrong", "--forget", id).has("--list")
	m.exits(exitUsage, "wrong", "high", "--list")
	m.effort("pick", "low tidy the branches").lacks(policy.RememberedReason)
	if rec := m.say(threadA, "low tidy the branches"); rec.Sent != level.Low {
		t.Errorf("after forgetting, sent %s: %s", rec.Sent, rec.Reason)
	}
}

func TestFailedToolsRaiseACorrectedRequest(t *testing.T) {
	m := newMachine(t)
	m.say(threadA, "high run the linter")
	m.effort("wrong", "low")
	first := m.say(threadB, "high run the linter")
	failed := m.prompt(threadB, "")
	failed.Kind, failed.Tools = step.Continuation, []step.Tool{{Name: "sh", Result: step.Failed}, {Name: "sh", Result: step.Failed}}
	if later := m.send(failed, cachedReply); first.Sent != level.Low || later.Wanted != level.Medium {
		t.Errorf("sent %s and then wanted %s, want low and then medium", first.Sent, later.Wanted)
	}
}
