package audit_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"effort/internal/measure/advice"
	"effort/internal/measure/audit"
	"effort/internal/router/level"
	"effort/internal/router/policy"
)

// current keeps its cache through a change of level.
const current = "claude-opus-5-5"

// habit is a planted user: four conversations of ten turns, a day apart.
type habit struct {
	model, effort string
	hourCache     bool
	pause         time.Duration
	prompts       []string
}

func (h habit) logs() (logs []*conversation) {
	for i := range 4 {
		c := talk(fmt.Sprint(h.model, h.effort, h.hourCache, i), h.model, h.effort)
		c.at, c.hourCache = c.at.AddDate(0, 0, i), h.hourCache
		logs = append(logs, c.work(10, h.pause, h.prompts...))
	}
	return logs
}

func earlier(logs habit, days int) []*conversation {
	defer func(was time.Time) { morning = was }(morning)
	morning = morning.AddDate(0, 0, -days)
	return logs.logs()
}

func ids(a audit.Audit) (list []advice.ID) {
	for _, action := range a.Actions {
		list = append(list, action.ID)
	}
	return list
}

var (
	hard       = []string{hardPrompt}
	mixed      = []string{hardPrompt, easyPrompt}
	mostlyEasy = []string{hardPrompt, easyPrompt, easyPrompt, easyPrompt, easyPrompt}
)

func TestEachPlantedUserGetsTheRightFirstAction(t *testing.T) {
	long := talk("long", current, "medium")
	long.hourCache = true
	var searches []*conversation
	for i := range 20 {
		search := talk("parent", current, "high")
		search.agent = fmt.Sprint("a", i)
		searches = append(searches, search.ask(searchPrompt).toolPasses().toolPasses().toolPasses())
	}
	for name, c := range map[string]struct {
		logs []*conversation
		want advice.Action
	}{
		"at xhigh":             {habit{current, "xhigh", true, time.Minute, []string{hardPrompt, hardPrompt, easyPrompt}}.logs(), advice.Action{ID: advice.Level, Level: level.High}},
		"at xhigh, easy":       {habit{current, "xhigh", true, time.Minute, mostlyEasy}.logs(), advice.Action{ID: advice.Level, Level: level.Medium}},
		"a five-minute cache":  {habit{current, "high", false, 12 * time.Minute, mixed}.logs(), advice.Action{ID: advice.CacheLifetime, LifetimeSeconds: 3600, Safe: true}},
		"many easy turns":      {habit{current, "high", true, time.Minute, mixed}.logs(), advice.Action{ID: advice.Routing, Goal: policy.Save}},
		"searching subagents":  {append(habit{current, "high", true, time.Minute, hard}.logs(), searches...), advice.Action{ID: advice.Subagents, Goal: policy.Save}},
		"a huge conversation":  {[]*conversation{long.work(140, time.Minute, hardPrompt)}, advice.Action{ID: advice.ContextWindow, WindowTokens: 200_000}},
		"an older model, easy": {habit{"claude-opus-4-6", "high", true, time.Minute, mostlyEasy}.logs(), advice.Action{ID: advice.Level, Level: level.Medium}},
	} {
		a := run(t, audit.Filter{}, c.logs...)
		if len(a.Actions) == 0 {
			t.Errorf("%s: no action", name)
			continue
		}
		first := a.Actions[0]
		got := advice.Action{ID: first.ID, Level: first.Level, Goal: first.Goal, LifetimeSeconds: first.LifetimeSeconds, WindowTokens: first.WindowTokens, Safe: first.Safe}
		if !reflect.DeepEqual(got, c.want) || first.AssumedLevel || first.Command != "effort setup --only "+string(c.want.ID) || a.Recommendation.Command != first.Command {
			t.Errorf("%s: the actions are %+v", name, a.Actions)
		}
		near(t, name+": the dollars", first.MonthlyUSD.High, a.MonthlyUSD*first.Percent.High/100)
	}
}

func TestNothingIsOfferedThatWouldNotPay(t *testing.T) {
	for name, h := range map[string]habit{
		"hard work at high":               {current, "high", true, 12 * time.Minute, hard},
		"chores at low":                   {current, "low", true, time.Minute, []string{easyPrompt}},
		"a short cache and no pauses":     {current, "medium", false, time.Minute, hard},
		"pauses that outlast an hour too": {current, "medium", false, 2 * time.Hour, hard},
		"changes that lose the cache":     {"claude-opus-4-6", "high", true, time.Minute, mixed},
	} {
		if a := run(t, audit.Filter{}, h.logs()...); len(a.Actions) != 0 || a.Together != nil || a.Recommendation.Action != "keep" {
			t.Errorf("%s: the actions are %+v, and the recommendation %+v", name, a.Actions, a.Recommendation)
		}
	}
}

func TestALongerLifetimeSavesWhatTheSameWorkCostsLessWithIt(t *testing.T) {
	short := run(t, audit.Filter{}, habit{current, "medium", false, 12 * time.Minute, hard}.logs()...)
	long := run(t, audit.Filter{}, habit{current, "medium", true, 12 * time.Minute, hard}.logs()...)
	near(t, "the saving", short.Actions[0].Percent.High, 100*(1-long.Totals.Cost/short.Totals.Cost))
	near(t, "a month of four days' logs", short.MonthlyUSD, short.Totals.Cost*30/4)
}

func TestActionsTogetherSaveLessThanTheirSum(t *testing.T) {
	a := run(t, audit.Filter{}, habit{current, "xhigh", false, 12 * time.Minute, mixed}.logs()...)
	sum := 0.0
	for _, action := range a.Actions {
		sum += action.Percent.High
	}
	sorted := slices.IsSortedFunc(a.Actions, func(x, y advice.Action) int { return int(math.Copysign(1, y.Percent.Middle()-x.Percent.Middle())) })
	if len(a.Actions) != 3 || !sorted || a.Together.Percent.High >= sum-1 || a.Together.Percent.High <= a.Actions[0].Percent.High {
		t.Errorf("%+v together save %+v", a.Actions, a.Together)
	}
}

func TestAdviceFollowsHowTheUserWorksNow(t *testing.T) {
	before := earlier(habit{"claude-opus-4-6", "xhigh", false, 12 * time.Minute, mixed}, 15)
	a := run(t, audit.Filter{}, append(before, habit{current, "high", true, time.Minute, mixed}.logs()...)...)
	if !slices.Equal(ids(a), []advice.ID{advice.Routing}) || !slices.Equal(a.PricedOn, []string{current}) {
		t.Errorf("after leaving xhigh, the short cache and an old model, the actions are %v on %v", ids(a), a.PricedOn)
	}
	if a := run(t, audit.Filter{}, earlier(habit{"claude-opus-4-6", "high", true, time.Minute, mixed}, 200)...); a.PricedOn[0] == "claude-opus-4-6" {
		t.Errorf("logs that ended long ago are priced on %v", a.PricedOn)
	}
}

func TestWhatIsInForceOrCannotBeSetIsNotOffered(t *testing.T) {
	a := runWith(t, func(in *audit.Input) {
		in.Settings.Policy.Mode, in.Settings.Policy.Goal, in.Settable = policy.Enforce, policy.Save, nil
	}, habit{current, "high", false, 12 * time.Minute, mixed}.logs()...)
	if len(a.Actions) != 0 {
		t.Errorf("the actions are %v", ids(a))
	}
}

func TestRaisingIsPricedForAUserAtMedium(t *testing.T) {
	raise := run(t, audit.Filter{}, habit{current, "", true, time.Minute, []string{hardPrompt, hardPrompt, hardPrompt, hardPrompt, easyPrompt}}.logs()...).Raise
	if raise == nil || raise.CostPercent.Low <= 0 || raise.MonthlyUSD.Low <= 0 || raise.SuccessPoints.Low <= 0 || !raise.AssumedLevel {
		t.Fatalf("raising is %+v", raise)
	}
	near(t, "the turns raised", raise.HardTurnsPercent, 80)
	enforced := func(in *audit.Input) { in.Settings.Policy.Mode = policy.Enforce }
	if raise := runWith(t, enforced, habit{current, "medium", true, time.Minute, hard}.logs()...).Raise; raise != nil {
		t.Errorf("with the goal balanced in force, raising is %+v", raise)
	}
	if raise := run(t, audit.Filter{}, habit{current, "high", true, time.Minute, hard}.logs()...).Raise; raise != nil {
		t.Errorf("at high, raising is %+v", raise)
	}
}

func TestEachTurnIsJudgedOnceAndPastTheBudgetOnlyASample(t *testing.T) {
	var logs []*conversation
	for i := range 40 {
		logs = append(logs, talk(fmt.Sprint("c", i), current, "xhigh").work(2+i%7, 10*time.Minute, hardPrompt, easyPrompt))
	}
	withBudget := func(turns int) (audit.Audit, int) {
		classifier := &scripted{}
		a := runWith(t, func(in *audit.Input) { in.TurnBudget, in.Settings.Classifier = turns, classifier }, append(logs, logs[0])...)
		return a, int(classifier.asked.Load())
	}
	whole, asked := withBudget(0)
	if whole.Sample != nil || asked != whole.Picks.Turns {
		t.Fatalf("%d turns took %d questions, with the sample %+v", whole.Picks.Turns, asked, whole.Sample)
	}
	part, asked := withBudget(50)
	if part.Sample == nil || part.Sample.Turns != asked || asked > 50 || part.Sample.AllTurns != whole.Picks.Turns || part.Picks.Turns != whole.Picks.Turns {
		t.Fatalf("%d questions for the sample %+v", asked, part.Sample)
	}
	if again, _ := withBudget(50); !reflect.DeepEqual(again.Advice, part.Advice) {
		t.Errorf("the same logs gave %+v and %+v", again.Advice, part.Advice)
	}
	if part.Totals != whole.Totals || len(whole.Actions) != 3 {
		t.Fatalf("the totals are %+v and %+v, and the actions %v", part.Totals, whole.Totals, ids(whole))
	}
	for _, exact := range whole.Actions {
		sampled := action(t, part, exact.ID).Percent
		if exact.ID != advice.Routing && sampled != exact.Percent || math.Abs(sampled.High-exact.Percent.High) > 2 {
			t.Errorf("%s saves %v, and by the sample %v", exact.ID, exact.Percent, sampled)
		}
	}
}

func TestOneLongConversationCannotOutgrowTheBudget(t *testing.T) {
	long, classifier := talk("long", current, "high").work(120, time.Minute, mixed...), &scripted{}
	part := runWith(t, func(in *audit.Input) { in.TurnBudget, in.Settings.Classifier = 100, classifier }, long)
	if asked := int(classifier.asked.Load()); asked > 100 || part.Sample == nil || part.Sample.Turns != asked || part.Picks.Turns != 120 {
		t.Fatalf("%d questions for the sample %+v", asked, part.Sample)
	}
	sampled, exact := action(t, part, advice.Routing).Percent, action(t, run(t, audit.Filter{}, long), advice.Routing).Percent
	if math.Abs(sampled.Low-exact.Low) > 2 {
		t.Errorf("routing saves %v, and by the sample %v", exact, sampled)
	}
}

func action(t *testing.T, a audit.Audit, id advice.ID) advice.Action {
	t.Helper()
	i := slices.Index(ids(a), id)
	if i < 0 {
		t.Fatalf("%s is not among %v", id, ids(a))
	}
	return a.Actions[i]
}
