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
		"This turn went out at low, below your usual medium. It then moved to medium.\nThe router picked low: it says so.\n",
		"at medium: 2 tool calls failed in this turn", "an estimated $",
		"lost in 1 of 2 requests (1 right after effort changed the level), so 50,100 tokens were paid for again",
	).lacks("earlier", "low 90%")
	m.effort("why", "--details").has("low 90%, medium 10%", "50,000 read from the cache, 0 written to it, 50,200 uncached, 600 output (120 reasoning)")
	m.effort("why", "--json").has(`"sent":"medium"`, `"requests":2`, `"short":"`+shortA+`"`)
}

func TestWhyLeadsWithTheLevelThatWentOut(t *testing.T) {
	m := newMachine(t)
	m.mode = policy.Shadow
	m.say("shadowed", "high deadlock")
	m.effort("why").has("went out at medium, your usual level.", "picked high", "shadow mode only logs that")
	m.effort("why", "-c", "shadowed").has("`effort mode enforce -c shadowed`")

	m.mode = policy.Enforce
	topLevel := m.prompt("held", "high deadlock")
	topLevel.Model = "claude-opus-4-8"
	m.send(topLevel, cachedReply)
	m.effort("why").has("went out at medium", "would rewrite the cache for about $", "`effort route high`")

	capped := cachedReply
	capped.Sent = level.Medium
	m.send(m.prompt("capped", "high deadlock"), capped)
	m.effort("why").has("went out at medium", "the client sent medium instead")
}
