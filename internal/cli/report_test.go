package cli

import (
	"strings"
	"testing"
	"time"

	"effort/internal/config"
	"effort/internal/measure/baseline"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

func TestReportSetsThePeriodAgainstTheWeeksBefore(t *testing.T) {
	m := newMachine(t)
	m.effort("report").has("effort run claude", "No trial has run", "public turns")
	m.age = 10 * 24 * time.Hour
	m.say("earlier", "high old")
	m.effort("report").has("earlier --since")
	m.age = 0
	m.say(threadA, "medium start")
	m.send(m.prompt(threadA, "low commit"), uncachedReply)
	m.effort("report").has("2 turns, 2 requests", "low 50%, medium 50%", "high 100% (1 turn", "after a change of level: lost in 1 of 1 request",
		"1 turn ran below your own level", "asked 2 times", "at your pace").lacks("Held")
	m.effort("report", "--json", "--since", "30d").has(`"sent":{"high":1,"low":1,"medium":1}`, `"forecast":{"change":0.2`)
	m.exits(exitUsage, "report", "--since", "soon").has("such as 90m")
}

func TestReportOpensWithItsEstimate(t *testing.T) {
	m := newMachine(t)
	m.say(threadA, "medium start")
	m.effort("report").has("Nothing saved", "effort setup").lacks("since setup", "by project")

	before := baseline.Baseline{At: time.Now(), Turns: 40, USD: 100}
	if err := baseline.Save(m.paths.Data, before); err != nil {
		t.Fatal(err)
	}
	chore := m.prompt(threadB, "low commit")
	chore.Dir, chore.Wire.Fresh = "/elsewhere/shop", true
	m.send(chore, step.Outcome{Status: 200, Usage: step.Usage{Output: 100_000}})
	text := m.effort("report").has("routing saved $0.30 to $0.68", "cost $1.00 since setup", "$2.50 before (40 turns)", "by project:  shop $1.00").text
	json := m.effort("report", "--json").has(`"verdict":null`, `"before_usd":2.5,"since_usd":1,`, `"name":"/elsewhere/shop"`).text
	if !strings.HasPrefix(text, "Estimate") || !strings.HasPrefix(json, `{"estimate":`) {
		t.Error("the report opens with something else")
	}
}

func TestAControlTakesItsSubagentsAndTheComplaintAboutIt(t *testing.T) {
	m := newMachine(t)
	m.startAgents()
	settings, draw := m.router.Settings(), 0.1
	settings.Policy.Trial = 0.5
	settings.Policy.Tables = policy.Tables{Phases: map[string]policy.Route{"search": {Level: level.Low}}, Agents: map[string]string{"scout": "search"}}
	m.router.Settings, m.router.Draw = func() router.Settings { return settings }, func() float64 { return draw }
	m.say(threadA, "low first")
	draw = 0.9
	helper := m.prompt(threadA, "low search")
	helper.Loop, helper.Agent, helper.AgentType = step.Subagent, "helper", "scout"
	if rec := m.send(helper, cachedReply); rec.Wanted != level.Low || rec.Sent != level.Medium || rec.Trial.Arm != policy.Control || rec.ParentTurn != 1 {
		t.Errorf("the subagent went out as %+v", rec)
	}
	m.effort("wrong", "high")
	m.say(threadB, "low second")
	m.effort("report").has("No verdict yet", "routed 1 of 2 turns and left 1 at your own level", "more turns", "too early to tell")
	m.effort("report", "--json").has(`"metric":"steps","routed_mean":1,"control_mean":2`, `"metric":"corrections","routed_mean":0,"control_mean":1`)
}

func TestATrialIsAnnouncedOnceForItsShare(t *testing.T) {
	m := newMachine(t)
	m.startAgents()
	for _, c := range []struct{ mode, share, want string }{
		{"enforce", "0", ""}, {"shadow", "0.5", "only in enforce mode"}, {"enforce", "0.5", "should show after about"},
		{"enforce", "0.5", ""}, {"enforce", "0.2", "With 20% of turns left unrouted"},
	} {
		cfg, err := config.Load(config.Input{Paths: m.paths, Flags: map[string][]string{"mode": {c.mode}, "trial": {c.share}}})
		if err != nil {
			t.Fatal(err)
		}
		got := strings.Join(trialNotices(t.Context(), cfg, m.store), "")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
