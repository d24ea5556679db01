package cli

import (
	"testing"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

func TestWhyTellsTheWholeTurn(t *testing.T) {
	m := newMachine(t)
	m.say(threadA, "medium earlier")
	m.say(threadA, "low commit this")
	failing := m.prompt(threadA, "")
	failing.Kind, failing.Tools = step.Continuation, []step.Tool{{Name: "shell", Input: "a", Result: step.Failed}, {Name: "shell", Input: "b", Result: step.Failed}}
	m.send(failing, uncachedReply)
	m.effort("why").has(
		"went out at low, below your usual medium, and then moved to medium.",
		"low, picked by the router: it says so", "low 90%, medium 10%", "in-band: ",
		"2 failed tool calls, which raised the wanted level by 1",
		"1 hit, 1 miss, 0 cold; 1 missed right after a change of ours; 50,100 tokens re-cached",
		"50,000 read from the cache, 0 written to it, 50,200 uncached, 600 output (120 reasoning)", "an estimated $",
	).lacks("earlier")
	m.effort("why", "--json").has(`"sent":"medium"`, `"requests":2`, `"short":"`+shortA+`"`)
}

func TestWhyLeadsWithTheLevelThatWentOut(t *testing.T) {
	m := newMachine(t)
	m.mode = policy.Shadow
	m.say("shadowed", "high deadlock")
	m.effort("why").has("went out at medium, your usual level. Enforce mode would have wanted high.")

	m.mode = policy.Enforce
	topLevel := m.prompt("held", "high deadlock")
	topLevel.Model = "claude-opus-4-8"
	m.send(topLevel, cachedReply)
	m.effort("why").has("went out at medium", "held: ", "would have cost an estimated $")

	capped := cachedReply
	capped.Sent = level.Medium
	m.send(m.prompt("capped", "high deadlock"), capped)
	m.effort("why").has("went out at medium", "the client sent medium instead")
}
