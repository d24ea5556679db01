//go:build unix

package cli

import (
	"fmt"
	"strings"
	"testing"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

func TestAConversationThatCannotBeRoutedSaysSoOnce(t *testing.T) {
	for cause, edit := range map[string]func(*step.Step){
		"claude-haiku-4-5 takes no effort level":     func(st *step.Step) { st.Model, st.ClientLevel = "claude-haiku-4-5", level.Unset },
		"sends gpt-6.1-sol no effort level":          func(st *step.Step) { st.ClientLevel = level.Unset },
		"turned thinking down to none":               func(st *step.Step) { st.ClientLevel = level.None },
		"the levels of house-model are not known":    func(st *step.Step) { st.Model = "house-model" },
		"requests are of a kind that cannot be chan": func(st *step.Step) { st.Wire.Fixed = true },
	} {
		t.Run(cause, func(t *testing.T) {
			m := newMachine(t).withClients(nil)
			m.startAgents()
			notice := func(conversation string) string {
				st := m.prompt(conversation, "high deadlock")
				edit(&st)
				return m.router.Decide(t.Context(), st).Notice
			}
			for _, conversation := range []string{threadA, threadB} {
				if first := notice(conversation); !strings.Contains(first, cause) {
					t.Errorf("the first turn said %q", first)
				}
				if second := notice(conversation); second != "" {
					t.Errorf("the second turn said %q", second)
				}
			}
			m.mode = policy.Shadow
			if shadowed := notice("shadowed"); shadowed != "" {
				t.Errorf("shadow mode said %q", shadowed)
			}
			m.mode = policy.Enforce
			m.say("routed", "high deadlock")

			m.effort("status").has("Not routed", "2 conversations of codex went unrouted", cause, "Fix: ")
			m.effort("status", "--json").has(`"unrouted":{"conversations":2,`)
			m.effort("status", "-c", "routed").lacks("Not routed")
			m.effort("doctor").has("2 conversations of codex went unrouted", cause)
		})
	}
}

func TestARunThatIsTurnedAwayIsCounted(t *testing.T) {
	m := newMachine(t).withClients(map[string]string{"claude": "exit 0"})
	m.effort("run", "--upstream", "openai=http://127.0.0.1:1", "claude", "--bare").has("runs unrouted")
	m.effort("status").lacks("Not routed")
	m.effort("run", "--upstream", "openai=http://127.0.0.1:1", "--mode", "enforce", "claude", "--bare").has("runs unrouted")
	m.effort("status").has("1 conversation of claude went unrouted", "--bare turns mods off", "Fix: leave it out")
}

func TestOnlyTheCommonestCausesAreListed(t *testing.T) {
	m := newMachine(t).withClients(nil)
	m.startAgents()
	for i, model := range []string{"house-a", "house-b", "house-c", "house-d", "glm-5.4", "glm-5.4"} {
		st := m.prompt(fmt.Sprint("thread-", i), "high deadlock")
		st.Model, st.ClientLevel = model, level.High
		m.send(st, cachedReply)
	}
	for _, command := range []string{"status", "doctor"} {
		out := m.effort(command)
		out.has("2 conversations of codex could get no pick but high", "and 2 more causes")
		if listed := strings.Count(out.text, "went unrouted"); listed != 2 {
			t.Errorf("%s lists %d other causes:\n%s", command, listed, out.text)
		}
	}
	m.effort("status", "--since", "7d", "--json").has("levels of house-a", "levels of house-d")
}
