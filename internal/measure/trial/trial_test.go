package trial

import (
	"encoding/json"
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"effort/internal/router/policy"
	"effort/internal/store/row"
)

func TestUnitsTakeTheirTurnsAndTheComplaintsAboutThem(t *testing.T) {
	byTurn := policy.Draw{Arm: policy.Routed, Unit: policy.PerTurn, Share: 0.5}
	whole := policy.Draw{Arm: policy.Control, Unit: policy.PerConversation, Share: 0.2}
	turns := []row.Turn{
		{Conversation: "a", Draw: byTurn, Typed: true, Dollars: 1},
		{Conversation: "a", Draw: byTurn, Dollars: 2},
		{Conversation: "a", Typed: true, Corrects: true, Interrupts: true, Dollars: 4},
		{Conversation: "a", Draw: byTurn, Typed: true, Dollars: 8},
		{Conversation: "b", Draw: whole, Typed: true, Corrects: true, Interrupts: true, MarkedTooLow: true, Dollars: 16},
		{Conversation: "b", Draw: whole, Typed: true, Corrects: true, Dollars: 32, FailedTools: 2},
	}
	for i := range turns {
		turns[i].Started = time.Unix(int64(i), 0)
	}
	var got []Outcome
	for _, u := range Units(turns) {
		got = append(got, u.Outcome)
	}
	want := []Outcome{{Dollars: 1, Corrections: 1}, {Dollars: 2, Interruptions: 1}, {Dollars: 8}, {Dollars: 48, FailedTools: 2, Corrections: 1}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// alternating returns a trial whose arms take turns, each with one outcome.
func alternating(units int, routed, control Outcome) *Trial {
	trial := New(nil)
	for range units / 2 {
		trial.Add(&Unit{Draw: policy.Draw{Arm: policy.Routed, Share: 0.5}, Outcome: routed, Turns: 1})
		trial.Add(&Unit{Draw: policy.Draw{Arm: policy.Control, Share: 0.5}, Outcome: control, Turns: 1})
	}
	return trial
}

func TestVerdictsFollowTheInterval(t *testing.T) {
	for _, c := range []struct {
		units  int
		routed float64
		want   Verdict
	}{{0, 1, Undecided}, {MinUnits - 2, 0.01, Undecided}, {100, 0.9, Undecided}, {2000, 0.8, Saves}, {2000, 1.3, CostsMore}, {2000, 1, Similar}, {2000, 0.01, Saves}} {
		result := alternating(c.units, Outcome{Dollars: c.routed}, Outcome{Dollars: 1}).Result()
		if _, err := json.Marshal(result); err != nil || result.Verdict != c.want {
			t.Errorf("%+v: got %s, %v", c, result.Verdict, err)
		}
		if e, truth := result.Effects[Dollars], c.routed-1; c.units == 2000 && (math.Abs(*e.Change-truth) > 0.02 || *e.High < truth || e.Low != nil && *e.Low > truth) {
			t.Errorf("%+v: estimated %v, up to %v", c, *e.Change, *e.High)
		}
	}
}

func TestTroubleInOneArmAloneIsSeen(t *testing.T) {
	effects := alternating(400, Outcome{Corrections: 1}, Outcome{FailedTools: 1}).Result().Effects
	if !effects[Corrections].Rose() || !effects[FailedTools].Fell() || effects[Interruptions] != (Effect{Metric: Interruptions}) {
		t.Errorf("got %+v", effects)
	}
}

func TestForecastsShrinkWithWorkAndGrowWithARareArm(t *testing.T) {
	even, rare := Plan(nil, 0.5), Plan(nil, 0.1)
	running := alternating(100, Outcome{Dollars: 1}, Outcome{Dollars: 1}).Remaining(0.5)
	if even.OwnSpread || rare.Turns < 3*even.Turns || math.Abs(float64(even.Turns-running.Turns)-100*publicMix.turns) > 1 {
		t.Errorf("even %+v, rare %+v, running %+v", even, rare, running)
	}
	if late := alternating(1000, Outcome{Dollars: 1}, Outcome{Dollars: 1}).Remaining(0.5); late.Change >= Sought || !late.OwnSpread {
		t.Errorf("late %+v", late)
	}
}

func TestIsCorrection(t *testing.T) {
	for prompt, want := range map[string]bool{
		"No, the other file": true, "\ufeff THAT’S  WRONG": true, "hm, it still\r\nfails": true, "you forgot the tests": true, "revert that": true,
		"": false, "no": false, "no need for tests": false, "what is wrong with this query?": false, "revert commit abc123": false, "now commit": false,
	} {
		if IsCorrection(prompt) != want {
			t.Errorf("%q: want %v", prompt, want)
		}
	}
}

func TestUnitsThatTheDrawLeftAloneScaleTheEffectAndAddNoNoise(t *testing.T) {
	trial := alternating(2000, Outcome{Dollars: 0.5}, Outcome{Dollars: 1})
	alone := trial.Result().Effects[Dollars]
	// By luck, the whole of a dear unit falls on one arm.
	trial.Add(&Unit{Draw: policy.Draw{Arm: policy.Routed, Share: 0.5}, Outcome: Outcome{Dollars: 3000}, Turns: 1, Alike: true})
	result := trial.Result()
	e := result.Effects[Dollars]
	if result.Verdict != Saves || result.Compared != 2000 || result.Routed != 1001 || math.Abs(*e.Change+0.2) > 0.01 ||
		*e.Low > -0.2 || *e.High < -0.2 || *e.High-*e.Low > *alone.High-*alone.Low {
		t.Errorf("got %+v, with %v from %v to %v", result, *e.Change, *e.Low, *e.High)
	}
}

func TestAConversationIsAlikeOnlyIfAllItsTurnsAre(t *testing.T) {
	whole := policy.Draw{Arm: policy.Control, Unit: policy.PerConversation, Share: 0.5}
	units := Units([]row.Turn{
		{Conversation: "a", Draw: whole, Alike: true}, {Conversation: "a", Draw: whole}, {Conversation: "a", Draw: whole, Alike: true},
		{Conversation: "b", Draw: whole, Alike: true, Started: time.Unix(1, 0)},
	})
	if len(units) != 2 || units[0].Alike || !units[1].Alike {
		t.Errorf("got %+v", units)
	}
}

func TestAForecastSeeksNoMoreThanTheChangedTurnsCouldSave(t *testing.T) {
	history := make([]row.Turn, 1000)
	for i := range history {
		history[i] = row.Turn{Dollars: 1, Alike: i%10 > 0}
	}
	if got := Plan(history, 0.5); got.Change != 0.05 || got.Turns < 4*Plan(nil, 0.5).Turns {
		t.Errorf("got %+v", got)
	}
}
