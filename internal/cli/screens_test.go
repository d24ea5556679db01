package cli

import (
	"regexp"
	"strings"
	"testing"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

// everywhere checks that why, log and watch all tell of the turn that work makes.
func (m *machine) everywhere(work func(), want string) {
	m.t.Helper()
	m.startAgents()
	m.watching(work).has(want)
	m.effort("log").has(want)
	m.effort("why").has(want)
}

func TestATrialsControlSaysSo(t *testing.T) {
	m := newMachine(t)
	m.startAgents()
	settings := m.router.Settings()
	settings.Policy.Trial = 1
	m.router.Settings = constant(settings)
	m.everywhere(func() { m.say(threadA, "low commit") }, "trial")
	m.effort("why").has("went out at medium", "picked low", "left this turn at your own level")
}

func TestALevelThatWasInForceAlreadyIsNotCalledUnchanged(t *testing.T) {
	m := newMachine(t)
	m.say(threadA, "low commit")
	m.say(threadA, "low push")
	m.effort("why").has("went out at low, below your usual medium").lacks("nothing was changed")
}

func TestAColdFirstRequestIsNotHeldForTheCache(t *testing.T) {
	m := newMachine(t)
	st := m.prompt(threadA, "low commit")
	st.Model, st.ClientLevel, st.Wire.Fresh = "claude-opus-4-8", level.XHigh, true
	m.send(st, uncachedReply)
	m.effort("log").has("wanted low, but going back up later would cost extra").lacks("the cache")
}

func TestARefusedTurnSaysSoUntilARetrySucceeds(t *testing.T) {
	m := newMachine(t)
	m.everywhere(func() { m.send(m.prompt(threadA, "low commit"), step.Outcome{Status: 429}) }, "429 (rate limit)")
	m.say(threadA, "low commit")
	m.effort("why").lacks("429")
}

func TestStatusLeadsWithWhatHappenedAndNotWithTheDefaultMode(t *testing.T) {
	m := newMachine(t)
	m.say(threadA, "low commit")
	status := m.effort("status").has("enforce in conversation "+shortA, "a new one starts in shadow")
	status.lacks("only logged", "said too little")
	if !strings.HasPrefix(status.text, "1 turn in the last 7 days: 1 lowered.") {
		t.Error("the status does not open with the turns")
	}
}

func TestDefaultScreensAndTheirHelpKeepToTheUsersWords(t *testing.T) {
	inner := regexp.MustCompile(`(?i)\b(seats?|phases?|rungs?|bands?|leases?|deliver(y|ies)|sticky|held|watchdog)\b`)
	m := newMachine(t).withClients(nil)
	m.say(threadA, "low commit")
	held := m.prompt(threadB, "high deadlock")
	held.Model = "claude-opus-4-8"
	m.send(held, cachedReply)
	text := m.effort().text + m.effort("route", "plan", "-c", shortA).text + m.effort("route", "status", "-c", shortA).text
	for _, command := range []string{"why", "log", "status", "doctor", "mode", "config", "models"} {
		text += m.effort(command).text + m.effort(command, "--help").text
	}
	for _, command := range []string{"run", "route", "wrong", "watch", "install", "pick"} {
		text += m.effort(command, "--help").text
	}
	if found := inner.FindAllString(text, -1); found != nil {
		t.Errorf("the screens say %q", found)
	}
}
