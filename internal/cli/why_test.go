package cli

import (
	"testing"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

func TestWhyTellsTheWholeTurn(t *testing.T) {
	d := newMachine(t)
	d.say(threadA, "medium earlier")
	d.say(threadA, "low commit this")
	failing := d.prompt(threadA, "")
	failing.Kind, failing.Tools = step.Continuation, []step.Tool{{Name: "shell", Input: "a", Result: step.Failed}, {Name: "shell", Input: "b", Result: step.Failed}}
	d.send(failing, uncachedReply)
	d.effort("why").has(
		"went out at low, below your usual medium, and then moved to medium.",
		"low, picked by the router: it says so", "low 90%, medium 10%", "in-band: ",
		"2 failed tool calls, which raised the wanted level by 1",
		"1 hit, 1 miss, 0 cold; 1 missed right after a change of ours; 50,100 tokens re-cached",
		"50,000 read from the cache, 0 written to it, 50,200 uncached, 600 output (120 reasoning)", "an estimated $",
	).lacks("earlier")
	d.effort("why", "--json").has(`"sent":"medium"`, `"requests":2`, `"short":"`+shortA+`"`)
}

func TestWhyLeadsWithTheLevelThatWentOut(t *testing.T) {
	d := newMachine(t)
	d.mode = policy.Shadow
	d.say("shadowed", "high deadlock")
	d.effort("why").has("went out at medium, your usual level. Enforce mode would have wanted high.")

	d.mode = policy.Enforce
	topLevel := d.prompt("held", "high deadlock")
	topLevel.Model = "claude-opus-4-8"
	d.send(topLevel, cachedReply)
	d.effort("why").has("went out at medium", "held: ", "would have cost an estimated $")

	capped := cachedReply
	capped.Sent = level.Medium
	d.send(d.prompt("capped", "high deadlock"), capped)
	d.effort("why").has("went out at medium", "the client sent medium instead")
}
