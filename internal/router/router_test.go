package router_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"effort/internal/classify"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

func TestInBandModelMovesEveryTurnAndHoldsInsideOne(t *testing.T) {
	r := newRig(t, "with-input", medium)
	r.expect(r.prompt("low"), low, shift.Cold, "")
	r.base.Wire.InBandInHistory = true
	r.expect(r.tools(step.OK), low, shift.None, "")
	held := r.tools(step.Failed, step.Failed)
	r.expect(held, low, shift.Held, policy.NoteNextInput)
	if held.Wanted != medium || held.Failures != 2 || held.Raises != 1 || held.Changed {
		t.Errorf("held raise: %+v", held)
	}
	r.expect(r.prompt("xhigh"), high, shift.InBand, "")
}

func TestTopLevelModelMovesWhenColdAndGivesTheUsualLevelBack(t *testing.T) {
	r := newRig(t, "top-level", high)
	r.expect(r.prompt("high"), high, shift.None, "")
	held := r.prompt("medium")
	r.expect(held, high, shift.Held, policy.NoteCache)
	if !strings.Contains(held.Reason, "$0.480") {
		t.Errorf("the reason does not name the price: %s", held.Reason)
	}
	r.now = r.now.Add(6 * time.Minute)
	r.expect(r.prompt("low"), medium, shift.Cold, policy.NoteLasting)
	r.expect(r.tools(step.OK), medium, shift.Held, policy.NoteLasting)
	r.expect(r.prompt("high"), high, shift.Paid, "")
}

func TestLevelThatTheModelLacksIsNeverSent(t *testing.T) {
	r := newRig(t, "no-xhigh", high)
	r.base.SavedLevel = xhigh
	r.expect(r.prompt("medium"), medium, shift.Cold, "")
	r.expect(r.prompt("low, but think hard"), high, shift.Paid, policy.NoteCue)
}

func TestShadowRecordsThePickAndSendsTheClientsLevel(t *testing.T) {
	r := newRig(t, "any-step", medium)
	r.settings.Policy.Mode = policy.Shadow
	got := r.prompt("low")
	r.expect(got, medium, shift.None, "router: low")
	if got.Wanted != low || got.Changed || got.Effort.Low != 1 {
		t.Errorf("%+v", got)
	}
	r.expect(r.prompt("medium"), medium, shift.None, "")
}

func TestModeSetForAConversationGivesTheLevelBack(t *testing.T) {
	r := newRig(t, "any-step", high)
	r.prompt("low")
	_ = r.store.UpdateControls(t.Context(), "c", func(c *policy.Controls) { c.Mode = policy.Off })
	r.expect(r.tools(step.OK), high, shift.InBand, "")
}

func TestClientsOwnChangeIsNotOurs(t *testing.T) {
	r := newRig(t, "with-input", medium)
	r.prompt("low")
	r.base.ClientLevel, r.base.Wire.InBandInHistory = level.Max, true
	r.outcome.Usage = step.Usage{CacheWrite: 100_000}
	got := r.tools(step.OK)
	r.expect(got, level.Max, shift.None, policy.NoteByHand)
	if got.Cache != shift.CacheMiss || got.MissedAfterChange() || got.Recached != 100_000 {
		t.Errorf("%+v", got)
	}
}

func TestRetryRepeatsItsPlanAndCountsOnce(t *testing.T) {
	r := newRig(t, "top-level", high)
	r.prompt("high")
	r.now = r.now.Add(time.Hour)
	r.base.ID, r.base.Wire.InForce = "second", high
	r.prompt("medium")
	retry := r.prompt("medium")
	r.expect(retry, medium, shift.Cold, "")
	if !retry.Retry || retry.Turn != 2 || retry.StartsTurn() {
		t.Errorf("%+v", retry)
	}
	r.base.ID = "third"
	r.tools(step.Failed)
	if got := r.tools(step.Failed); got.Failures != 1 {
		t.Errorf("a retried failure counted %d times", got.Failures)
	}
}

func TestRefusedRequestLeavesTheCacheCold(t *testing.T) {
	r := newRig(t, "top-level", high)
	r.prompt("high")
	r.now = r.now.Add(time.Hour)
	r.outcome = step.Outcome{Status: 429}
	r.prompt("high")
	r.expect(r.prompt("medium"), medium, shift.Cold, "")
}

func TestARefusedChangeCostsNothing(t *testing.T) {
	r := newRig(t, "top-level", high)
	r.prompt("high")
	r.outcome = step.Outcome{Status: 429}
	if got := r.prompt("high, think hard"); got.Delivery != shift.Paid || got.ShiftPrice != 0 {
		t.Errorf("%s for $%g", got.Delivery, got.ShiftPrice)
	}
}

func TestSideRequestsAndSubagentsStayOutOfTheTurn(t *testing.T) {
	r := newRig(t, "top-level", high)
	r.prompt("medium")
	r.now = r.now.Add(4 * time.Minute)
	r.expect(r.send(func(st *step.Step) {
		st.Loop, st.Kind, st.Text, st.Wire.InForce = step.Side, step.Prompt, "xhigh", medium
	}), medium, shift.None, "")
	r.expect(r.send(func(st *step.Step) { st.Loop, st.Agent, st.Kind, st.Text = step.Subagent, "a", step.Prompt, "low" }), high, shift.None, "")
	r.now = r.now.Add(4 * time.Minute)
	if got := r.tools(step.OK); got.Sent != medium || got.Turn != 1 || !got.Expected.Warm {
		t.Errorf("%+v", got)
	}
}

func TestForkStartsWithItsParentsState(t *testing.T) {
	r := newRig(t, "top-level", high)
	r.prompt("medium")
	r.base.Conversation, r.base.Parent = "fork", "c"
	if got := r.tools(step.OK); got.Sent != medium || got.Changed || got.Expected.Tokens != 100_000 {
		t.Errorf("%+v", got)
	}
}

func TestRecordShowsWhatWentOut(t *testing.T) {
	r := newRig(t, "with-input", medium)
	r.outcome.Sent = medium
	capped := r.prompt("high")
	r.expect(capped, medium, shift.Held, policy.NoteByClient)
	if capped.Changed || *capped.Cost != 0.04 {
		t.Errorf("%+v", capped)
	}
	r.outcome.Withdrawn = "the provider refused it"
	r.expect(r.prompt("low"), medium, shift.Held, "router: change withdrawn")
}

func TestClientSeenWithoutInBandIsPriced(t *testing.T) {
	r := newRig(t, "with-input", high)
	r.outcome.InBand = new(false)
	r.prompt("high")
	r.expect(r.prompt("medium"), high, shift.Held, policy.NoteCache)
}

func TestQuotaStopsRaisesInEveryConversationUntilItResets(t *testing.T) {
	r := newRig(t, "any-step", medium)
	r.outcome.RateLimits = []step.RateLimit{{Window: "five_hour", UsedPercent: 80, ResetsAt: r.now.Add(time.Hour)}}
	r.prompt("medium")
	r.base.Conversation = "another"
	r.expect(r.prompt("high"), medium, shift.None, policy.NoteQuota)
	r.now = r.now.Add(time.Hour)
	r.expect(r.prompt("high"), high, shift.Cold, "")
}

func TestWatchdogPricesInBandChangesForADayAfterTwoMissesInARow(t *testing.T) {
	r := newRig(t, "any-step", high)
	hit, miss := r.outcome.Usage, step.Usage{CacheWrite: 100_000}
	r.prompt("high")
	for i, usage := range []step.Usage{miss, hit, miss, miss} {
		r.outcome.Usage = usage
		want := []level.Level{medium, high}[i%2]
		r.expect(r.prompt(want.String()), want, shift.InBand, "")
	}
	r.expect(r.prompt("medium"), high, shift.Held, policy.NoteCache)
	r.now = r.now.Add(25 * time.Hour)
	r.prompt("high")
	r.expect(r.prompt("low"), low, shift.InBand, "")
}

type unreadable struct{ router.Store }

func (unreadable) Load(context.Context, router.Key) (router.State, policy.Controls, error) {
	return router.State{}, policy.Controls{}, errors.New("locked")
}

func TestFaultsKeepTheLevelInForce(t *testing.T) {
	r := newRig(t, "any-step", high)
	r.base.Wire.InForce = medium
	r.settings.Classifier = classifierFunc(func(classify.Input) (classify.Verdict, error) { panic("bug") })
	r.expect(r.prompt("low"), high, shift.Cold, "router: internal error")
	r.settings.Catalog = nil
	r.expect(r.send(func(st *step.Step) { st.Kind = step.Continuation }), medium, shift.None, "router: internal error")
}

func TestWithoutTheStoreALevelMovesOnlyToTheUsers(t *testing.T) {
	r := newRig(t, "any-step", medium)
	r.router.Store, r.base.Wire.Fresh = unreadable{r.store}, false
	const unavailable = "router: store unavailable"
	r.base.Wire.InForce = medium
	r.expect(r.prompt("low"), medium, shift.None, unavailable)
	r.expect(r.prompt("high"), medium, shift.None, unavailable)
	r.expect(r.prompt("low ultrathink"), xhigh, shift.InBand, policy.NoteCue)
	r.base.Wire.InForce = low
	r.expect(r.prompt("high"), medium, shift.InBand, unavailable)
	r.base.Wire.InForce = xhigh
	r.expect(r.prompt("low"), medium, shift.InBand, unavailable)
}

func TestRecordKeepsOnlyTheExcerpt(t *testing.T) {
	r := newRig(t, "any-step", high)
	if got := r.prompt("low secret").WithPrompts().Prompt; got != "" {
		t.Errorf("kept %q without an excerpt function", got)
	}
	r.settings.Excerpt = func(prompt string) record.Excerpt { return func() string { return prompt[:3] } }
	if rec := r.prompt("low secret"); rec.Prompt != "" || rec.WithPrompts().Prompt != "low" {
		t.Errorf("the request made %q, and the store would keep %q", rec.Prompt, rec.WithPrompts().Prompt)
	}
}

func TestACachesAgeIsByTheWallClockWhichRunsOnInSleep(t *testing.T) {
	r := newRig(t, "top-level", medium)
	r.router.Now = nil
	r.prompt("medium")
	state, err := r.store.State(t.Context(), router.Key{Conversation: "c"})
	if at := state.Ledger.At; err != nil || at.IsZero() || strings.Contains(at.String(), "m=") {
		t.Errorf("the ledger's time is %s: %v", at, err)
	}
}
