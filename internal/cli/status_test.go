package cli

import (
	"testing"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

func TestStatusCountsTurnsAndMisses(t *testing.T) {
	m := newMachine(t)
	m.age = 8 * 24 * time.Hour
	m.say("last week", "low old")
	m.age = 0
	m.say(threadA, "medium start")
	m.send(m.prompt(threadA, "medium again"), uncachedReply)
	m.send(m.prompt(threadA, "high deadlock"), uncachedReply)
	m.effort("status").lacks("in a row")
	m.send(m.prompt(threadA, "low commit"), uncachedReply)
	m.mode = policy.Shadow
	m.say(threadB, "low shadowed")

	m.effort("status").has(
		"5 turns in the last 7 days: 1 lowered, 1 raised.\nShadow mode only logs its picks: it would have lowered 1.\nTo have picks sent",
		"shadow (from the default)", "balanced: picks run from low to high at your usual level of medium", "embedded",
		m.paths.Store()+" (healthy", shortA, "last at medium (current)",
		"(2 right after effort changed the level), so 150,300 tokens were paid for again",
		"gpt-6.1-sol lost the cache after 2 changes of level in a row",
	)
	m.effort("status", "-c", "last week").has("1 turn in this conversation: 1 lowered", "enforce in conversation").lacks(shortA)
	m.effort("status", "--json", "--since", "30d").has(`"lowered":2`, `"misses_after_change":2`, `"mode":"shadow"`, `"problems":[]`)
}

func TestStatusSaysWhenTheRouterStopsRaising(t *testing.T) {
	for _, used := range []float64{79, 80} {
		m := newMachine(t)
		reply := cachedReply
		reply.RateLimits = []step.RateLimit{
			{Window: "five_hour", UsedPercent: used, ResetsAt: time.Now().Add(4 * time.Hour)},
			{Window: "lapsed", UsedPercent: 99, ResetsAt: time.Now().Add(-time.Hour)},
		}
		m.send(m.prompt(threadA, "medium start"), reply)
		status := m.effort("status").has("% of the five-hour window")
		status.lacks("lapsed")
		if m.say(threadA, "high deadlock").Sent == level.High {
			status.lacks("raises are stopped")
		} else {
			status.has("raises are stopped")
		}
	}
}
