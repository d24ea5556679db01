package cli

import (
	"testing"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
	"effort/internal/store"
)

func (d *machine) labels() []store.Label {
	d.t.Helper()
	labels, err := d.store.Labels(d.t.Context())
	if err != nil {
		d.t.Fatal(err)
	}
	return labels
}

func TestWrongLabelsTheLastTypedTurnAndSetsTheNext(t *testing.T) {
	d := newMachine(t)
	typed := d.say(threadA, "low but it was hard")
	notification := d.prompt(threadA, "medium a job ended")
	notification.Kind = step.Notification
	d.send(notification, cachedReply)

	d.effort("wrong", "XHigh").has(shortA, "low but it was hard", "it went out at low", "next prompt there asks for xhigh")
	labels := d.labels()
	if len(labels) != 1 || labels[0].Record != typed.ID || labels[0].Level != level.XHigh || labels[0].Prompt != typed.Prompt ||
		labels[0].Labeller != store.ByUser || labels[0].Classifier != "test" || labels[0].Version != "v1" {
		t.Errorf("labels: %+v", labels)
	}
	if next, later := d.say(threadA, "low next"), d.say(threadA, "low later"); next.Sent != level.XHigh || later.Sent != level.Low {
		t.Errorf("sent %s and then %s, want xhigh and then low", next.Sent, later.Sent)
	}
	d.exits(exitUsage, "wrong", "huge").has("use low, medium")
	d.exits(exitUsage, "wrong").has("effort wrong high")
}

func TestWrongInShadowModeOnlyLabels(t *testing.T) {
	d := newMachine(t)
	d.mode = policy.Shadow
	d.say(threadA, "low commit")
	d.effort("wrong", "high").has("Only the label was kept", "shadow mode")
	d.mode = policy.Enforce
	if rec := d.say(threadA, "low commit"); rec.Sent != level.Low || len(d.labels()) != 1 {
		t.Errorf("sent %s with %d labels, want low and one", rec.Sent, len(d.labels()))
	}
}

func TestWrongDoesNotGuess(t *testing.T) {
	d := newMachine(t)
	here := d.dir
	d.age = 2 * time.Hour
	d.say("idle", "low idle")
	d.age, d.dir = 0, "/elsewhere"
	d.say("away", "low away")
	d.exits(exitFailure, "wrong", "high").has("low idle", "low away")

	d.dir = here
	d.say(threadA, "low first")
	d.effort("wrong", "high").has("low first")

	d.say(threadB, "low second")
	d.exits(exitFailure, "wrong", "high").has(shortA, shortB, "--conversation").lacks("idle", "away")
	if labels := d.labels(); len(labels) != 1 {
		t.Errorf("labels: %+v", labels)
	}
	d.effort("wrong", "high", "-c", shortB).has("low second")
	t.Setenv("CLAUDE_CODE_SESSION_ID", threadA)
	d.effort("wrong", "high").has("low first")
}
