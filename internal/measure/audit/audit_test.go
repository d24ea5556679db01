package audit_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"effort/internal/measure/audit"
)

// Opus 5 lists at $6.25 for a million tokens written to the cache, $0.50 read and $25 of output.
const (
	opus           = "claude-opus-5"
	rewritePerUnit = (6.25 - 0.50) / 1e6
)

func TestSpendAndAFixedLevelFollowThePricesAndCurves(t *testing.T) {
	a := run(t, audit.Filter{}, talk("a", opus, "high").ask(hardPrompt).toolPasses())
	near(t, "the cost", a.Totals.Cost, (101_000*6.25+100_000*0.50+2000*25)/1e6)
	near(t, "the time", a.Totals.Seconds, 20)
	medium := estimate(t, a, "fixed medium")
	near(t, "DeepSWE's cost", medium.Cost.Low, 100*(3.29/6.08-1))
	near(t, "CursorBench's cost", medium.Cost.High, 100*(3.29/3.91-1))
	near(t, "DeepSWE's success", medium.Success.Low, 68.9-72.8)
	if high := estimate(t, a, "fixed high"); *high.Cost != (audit.Range{}) {
		t.Errorf("the level in use changes the cost by %v", *high.Cost)
	}
}

func TestLoweringOnCleanStepsPaysForEachRewrite(t *testing.T) {
	a := run(t, audit.Filter{}, talk("a", opus, "high").ask(hardPrompt).toolPasses().toolPasses().ask(hardPrompt))
	near(t, "the rewrites", estimate(t, a, "low on clean steps").Rewrites, (100_000+102_000)*rewritePerUnit)
}

func TestLostCacheGetsItsCause(t *testing.T) {
	for cause, change := range map[string]func(*conversation){
		audit.CauseIdle:       func(c *conversation) { c.at = c.at.Add(time.Hour) },
		audit.CauseLevel:      func(c *conversation) { c.effort = "low" },
		audit.CauseModel:      func(c *conversation) { c.model = "claude-opus-4-8" },
		audit.CauseCompaction: func(c *conversation) { c.row(map[string]any{"type": "system", "subtype": "compact_boundary"}) },
		audit.CauseOther:      func(*conversation) {},
	} {
		c := talk("a", opus, "high").ask(hardPrompt).toolPasses()
		change(c)
		lost := run(t, audit.Filter{}, c.send(hardPrompt, true)).CacheLost
		if len(lost) != 1 || lost[0].Cause != cause || lost[0].Tokens != 101_000 {
			t.Fatalf("lost %+v, want the cause %q", lost, cause)
		}
		near(t, cause, lost[0].Cost, 101_000*rewritePerUnit)
	}
}

func TestAChangeIsFreeOnlyWhereTheCacheSurvivesIt(t *testing.T) {
	for model, want := range map[string][2]int{"claude-opus-5-5": {1, 0}, "claude-opus-4-6": {0, 1}} {
		picks := run(t, audit.Filter{}, talk("a", model, "high").ask(hardPrompt).ask(easyPrompt)).Picks
		if got := [2]int{picks.Free, picks.Held}; got != want {
			t.Errorf("%s: free and held are %v, want %v", model, got, want)
		}
	}
}

func TestGoalsPartWhenTheirBandsDo(t *testing.T) {
	c := talk("a", opus, "high").ask(hardPrompt)
	c.model, c.effort = "claude-opus-5-5", "medium"
	a := run(t, audit.Filter{}, c.ask(hardPrompt))
	if save, balanced := estimate(t, a, "goal save"), estimate(t, a, "goal balanced"); save.Cost.High != 0 || balanced.Cost.Low <= 0 {
		t.Errorf("save costs %v and balanced %v: only balanced should raise", *save.Cost, *balanced.Cost)
	}
}

func TestRecommendation(t *testing.T) {
	for _, c := range []struct {
		effort  string
		prompts []string
		rounds  int
		want    string
	}{
		{"high", []string{easyPrompt}, 3, "effort run --mode shadow claude"},
		{"high", []string{easyPrompt}, 30, "claude --effort medium"},
		{"high", []string{hardPrompt}, 30, "claude --effort high"},
		{"high", []string{easyPrompt, hardPrompt}, 15, "effort run --mode enforce --goal save claude"},
		{"medium", []string{hardPrompt}, 30, "effort run --mode enforce --goal balanced claude"},
	} {
		work := talk("a", "claude-opus-5-5", c.effort)
		for i := range c.rounds * len(c.prompts) {
			work.ask(c.prompts[i%len(c.prompts)])
		}
		if got := run(t, audit.Filter{}, work).Recommendation; got.Command != c.want {
			t.Errorf("got %+v, want %q", got, c.want)
		}
	}
}

func TestAdviceSaysWhenOnlyTheCacheKeepsRoutingFromPaying(t *testing.T) {
	work := func(model string) audit.Audit {
		c := talk("a", model, "high")
		for range 15 {
			c.ask(hardPrompt).ask(easyPrompt)
		}
		return run(t, audit.Filter{}, c)
	}
	old, current := work("claude-opus-4-6"), work("claude-opus-5-5")
	if got := old.Recommendation; got.Action != "keep" || !strings.Contains(got.Reason, "such as claude-opus-5") {
		t.Errorf("the advice is %+v", got)
	}
	near(t, "the success with the cache kept", estimate(t, old, audit.CacheKept).Success.Low, estimate(t, current, "goal save").Success.Low)
	near(t, "the cost on a current model", estimate(t, current, audit.CacheKept).Cost.Low, estimate(t, current, "goal save").Cost.Low)
}

func TestAdviceKeepsTheLevelOfTheClientThatItNames(t *testing.T) {
	dear, busy := talk("a", "claude-opus-5-5", "high"), talk("b", "", "")
	busy.rows = []string{`{"type":"session","id":"b","cwd":"/home/dev/b","thinkingLevel":"xhigh"}`}
	for i := range 25 {
		dear.ask(hardPrompt)
		for j := range 2 {
			busy.rows = append(busy.rows,
				fmt.Sprintf(`{"type":"message","message":{"role":"user","content":%q}}`, hardPrompt),
				fmt.Sprintf(`{"type":"message","message":{"role":"assistant","model":"gpt-5.5","usage":{"input":%d,"output":1}}}`, 1+2*i+j))
		}
	}
	a := run(t, audit.Filter{}, dear, busy)
	if got := a.Recommendation.Command; got != "claude --effort high" || a.Picks.Turns != 75 {
		t.Errorf("after %d turns the command is %q", a.Picks.Turns, got)
	}
}

func TestAnUnknownModelIsNamedAndNotPriced(t *testing.T) {
	a := run(t, audit.Filter{}, talk("a", "homemade-1", "high").ask(easyPrompt))
	if len(a.Unpriced) != 1 || a.Unpriced[0].Name != "homemade-1" || a.Totals.Output != 1000 || estimate(t, a, "fixed low").Cost != nil {
		t.Errorf("the audit is %+v", a)
	}
}

func TestFilters(t *testing.T) {
	shop, blog := talk("shop", opus, "high").ask(easyPrompt).toolPasses(), talk("blog", opus, "high").ask(easyPrompt)
	for want, filter := range []audit.Filter{{Clients: []string{"codex"}}, {Since: morning.Add(time.Second)}, {Project: "SHOP"}, {}} {
		if a := run(t, filter, shop, blog); a.Totals.Requests != want || a.Filtered != 3-want {
			t.Errorf("%+v keeps %d requests and drops %d, want to keep %d", filter, a.Totals.Requests, a.Filtered, want)
		}
	}
}
