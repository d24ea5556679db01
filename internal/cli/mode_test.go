package cli

import (
	"testing"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/policy"
)

func TestModeSavesTheDefaultAndListsWhoKeepsTheirs(t *testing.T) {
	m := newMachine(t)
	m.mode, m.age = policy.Shadow, 2*time.Hour
	m.say(threadB, "low long ago")
	m.age = 0
	m.say(threadA, "low now")

	m.effort("mode", "Enforce").has("Saved enforce", "Expect a higher bill", "keep their own mode", "effort mode enforce -c "+shortA).lacks(shortB)
	m.effort("mode").has("enforce (from " + m.paths.Config + ":1)")
	t.Setenv("EFFORT_MODE", "off")
	m.effort("mode", "shadow").has("EFFORT_MODE overrides it", "off (from EFFORT_MODE)")
	m.exits(exitUsage, "mode", "enforec").has(`did you mean "enforce"`)
}

func TestAConversationsModeActsAtOnceAndThereAlone(t *testing.T) {
	m := newMachine(t)
	m.mode = policy.Shadow
	m.say(threadA, "medium start")
	m.effort("mode", "enforce", "-c", shortA).has("enforce (set for this conversation)")
	if a, b := m.say(threadA, "low commit"), m.say(threadB, "low commit"); a.Sent != level.Low || b.Sent != level.Medium {
		t.Errorf("sent %s there and %s elsewhere, want low and medium", a.Sent, b.Sent)
	}
	m.effort("mode").has("shadow (from the default)")

	m.effort("mode", "default", "-c", shortA)
	if rec := m.say(threadA, "low commit"); rec.Sent != level.Medium {
		t.Errorf("sent %s after the conversation's mode was taken away", rec.Sent)
	}
	m.effort("mode", "-c", shortA).has("shadow (at its last request)")
}

func TestGoalSavesTheDefault(t *testing.T) {
	m := newMachine(t)
	m.effort("goal").has("balanced: picks run from low to high", "(from the default)").lacks("Saved")
	m.effort("goal", "Save").has("Saved save", "picks run from low to medium", m.paths.Config+":1")
	t.Setenv("EFFORT_GOAL", "quality")
	m.effort("goal", "balanced").has("EFFORT_GOAL overrides it", "quality: picks")
	m.exits(exitUsage, "goal", "safe").has(`did you mean "save"`)
}
