package cli

import (
	"testing"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/policy"
)

func TestModeSavesTheDefaultAndListsWhoKeepsTheirs(t *testing.T) {
	d := newMachine(t)
	d.mode, d.age = policy.Shadow, 2*time.Hour
	d.say(threadB, "low long ago")
	d.age = 0
	d.say(threadA, "low now")

	d.effort("mode", "Enforce").has("Saved enforce", "Raised turns cost more", "keep their own mode", "effort mode enforce -c "+shortA).lacks(shortB)
	d.effort("mode").has("enforce (from " + d.paths.Config + ":1)")
	t.Setenv("EFFORT_MODE", "off")
	d.effort("mode", "shadow").has("EFFORT_MODE overrides it", "off (from EFFORT_MODE)")
	d.exits(exitUsage, "mode", "enforec").has(`did you mean "enforce"`)
}

func TestAConversationsModeActsAtOnceAndThereAlone(t *testing.T) {
	d := newMachine(t)
	d.mode = policy.Shadow
	d.say(threadA, "medium start")
	d.effort("mode", "enforce", "-c", shortA).has("enforce (set for this conversation)")
	if a, b := d.say(threadA, "low commit"), d.say(threadB, "low commit"); a.Sent != level.Low || b.Sent != level.Medium {
		t.Errorf("sent %s there and %s elsewhere, want low and medium", a.Sent, b.Sent)
	}
	d.effort("mode").has("shadow (from the default)")

	d.effort("mode", "default", "-c", shortA)
	if rec := d.say(threadA, "low commit"); rec.Sent != level.Medium {
		t.Errorf("sent %s after the conversation's mode was taken away", rec.Sent)
	}
	d.effort("mode", "-c", shortA).has("shadow (at its last request)")
}
