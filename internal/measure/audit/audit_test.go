package audit_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"effort/internal/measure/advice"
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
	if high := estimate(t, a, "fixed high"); *high.Cost != (advice.Range{}) {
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
		audit.CauseResent:     func(*conversation) {},
		audit.CauseTools: func(c *conversation) {
			c.row(map[string]any{"type": "attachment", "attachment": map[string]any{"type": "deferred_tools_delta"}})
		},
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

func TestAMissWithinATurnIsBlamedOnlyOnWhatTheLogShows(t *testing.T) {
	shorter := talk("a", opus, "high").ask(hardPrompt).toolPasses().toolPasses().toolPasses()
	shorter.cached = 0
	for cause, c := range map[string]*conversation{
		audit.CauseOther:     talk("a", opus, "high").ask(hardPrompt).send(toolResult, true),
		audit.CauseShortened: shorter.send(toolResult, true),
		audit.CauseProvider:  codexLog("a", use{50_000, 0, 0}, use{51_000, 50_000, 0}, use{52_000, 0, 0}),
	} {
		if lost := run(t, audit.Filter{}, c).CacheLost; len(lost) != 1 || lost[0].Cause != cause {
			t.Errorf("lost %+v, want the cause %q", lost, cause)
		}
	}
}

// use is a Codex request: its prompt, the cached part, and the reading of the five-hour limit after it.
type use struct{ prompt, cached, percent int }

func codexLog(id string, uses ...use) *conversation {
	c := &conversation{}
	add := func(kind, payload string) {
		c.rows = append(c.rows, fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":%s}`, morning.Format(time.RFC3339), kind, payload))
	}
	add("session_meta", fmt.Sprintf(`{"id":%q,"cwd":"/src/%[1]s"}`, id))
	add("turn_context", `{"model":"gpt-6.2-sol","effort":"medium"}`)
	for i, u := range uses {
		add("response_item", `{"type":"reasoning"}`)
		// Readings disagree by some seconds on when the window resets.
		add("event_msg", fmt.Sprintf(`{"type":"token_count","info":{"last_token_usage":{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":9}},`+
			`"rate_limits":{"primary":{"used_percent":%d,"window_minutes":300,"resets_at":%d}}}`, u.prompt, u.cached, u.percent, morning.Unix()+3600-int64(i)))
	}
	return c
}

func TestAWindowThatRanOutNamesItsConversations(t *testing.T) {
	small, large := codexLog("small", use{10_000, 0, 30}), codexLog("large", use{10_000, 0, 60}, use{20_000, 0, 100})
	if used := run(t, audit.Filter{}, small).UsedUp; len(used) != 0 {
		t.Errorf("at 30%% the windows used up are %+v", used)
	}
	used := run(t, audit.Filter{}, small, large).UsedUp
	if len(used) != 1 || len(used[0].Conversations) != 2 {
		t.Fatalf("the windows used up are %+v", used)
	}
	if most := used[0].Conversations[0]; most.Conversation != "large" || most.Project != "/src/large" || math.Round(most.Percent) != 75 {
		t.Errorf("most was used by %+v", most)
	}
}

func TestSpendByProjectAndSubagent(t *testing.T) {
	helper := talk("shop", opus, "high")
	helper.agent = "one"
	a := run(t, audit.Filter{}, talk("shop", opus, "high").ask(easyPrompt), helper.ask(hardPrompt), talk("blog", opus, "high").ask(easyPrompt))
	if len(a.Projects) != 2 || a.Projects[0].Name != "/home/dev/shop" || a.Projects[0].Requests != 2 || len(a.Subagents) != 1 || a.Subagents[0].Requests != 1 {
		t.Errorf("the projects are %+v, and the subagents %+v", a.Projects, a.Subagents)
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

func TestTheEstimateWithTheCacheKeptIsThatOfAModelWhichKeepsIt(t *testing.T) {
	work := func(model string) audit.Audit {
		return run(t, audit.Filter{}, talk("a", model, "high").work(10, 0, hardPrompt, easyPrompt))
	}
	old, current := work("claude-opus-4-6"), work("claude-opus-5-5")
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

func TestAProjectsWorktreesCountTogether(t *testing.T) {
	for dir, want := range map[string]string{
		"/a/shop": "/a/shop", "": "unnamed", "/a/shop/.claude/worktrees/fix": "/a/shop", `C:\shop\.claude\worktrees\fix`: `C:\shop`,
		"/a/.codex/worktrees/fd52/shop": "/a/.codex/worktrees/shop", "/a/worktrees/b/shop": "/a/worktrees/b/shop",
	} {
		if got := audit.ProjectOf(dir); got != want {
			t.Errorf("%q counts as %q, want %q", dir, got, want)
		}
	}
}
