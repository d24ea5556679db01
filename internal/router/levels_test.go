package router_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/testkit/proptest"
)

func newCatalogRig(t *testing.T, model string, usual level.Level) *rig {
	r := newRig(t, model, usual)
	r.settings.Catalog = catalog.Builtin()
	return r
}

// open starts another conversation, with the client at a level.
func (r *rig) open(conversation string, client level.Level) {
	r.base.Conversation, r.base.ClientLevel, r.base.Wire.Fresh = conversation, client, true
}

func TestNoModelIsSentALevelThatItMayLack(t *testing.T) {
	all := []level.Level{low, medium, high, xhigh, level.Max}
	proptest.Check(t, func(rt *rapid.T) {
		own := slices.Sorted(slices.Values(rapid.SliceOfDistinct(rapid.SampledFrom(all), rapid.ID).Draw(rt, "levels")))
		line := catalog.Model{Levels: own, InBand: rapid.SampledFrom([]catalog.InBand{"", catalog.WithInput, catalog.AnyStep}).Draw(rt, "in-band")}
		model := rapid.SampledFrom([]string{"acme-1", "acme-2", "no-line"}).Draw(rt, "model")
		if model == "no-line" {
			own = nil
		}
		r := newRig(t, model, rapid.SampledFrom(all).Draw(rt, "usual"))
		r.settings.Catalog = catalog.Builtin().With(map[string]catalog.Entry{"acme-1": {Model: line}})
		r.base.SavedLevel = rapid.SampledFrom(append(all[:4:4], level.Unset)).Draw(rt, "saved")
		r.settings.ShiftBudget = rapid.SampledFrom([]float64{0.02, math.Inf(1)}).Draw(rt, "budget")
		r.settings.Policy.Goal = rapid.SampledFrom([]policy.Goal{policy.Save, policy.Balanced, policy.Quality}).Draw(rt, "goal")
		r.settings.Policy.Steps = rapid.SampledFrom([]policy.Steps{policy.Raise, policy.Rule}).Draw(rt, "steps")
		r.settings.Policy.Floor = rapid.SampledFrom([]level.Level{level.Unset, level.Unset, medium}).Draw(rt, "floor")

		var clientSent []level.Level
		askedForMax, last := false, level.Unset
		for range 25 {
			switch rapid.IntRange(0, 9).Draw(rt, "event") {
			case 0:
				r.base.ClientLevel, r.base.SetByMode = rapid.SampledFrom(all).Draw(rt, "client"), rapid.Bool().Draw(rt, "by mode")
			case 1:
				route := rapid.SampledFrom(append(all, level.Unset, level.Unset)).Draw(rt, "route")
				r.stick(policy.Route{Level: route})
				askedForMax = askedForMax || route == level.Max
			case 2, 3:
				r.now = r.now.Add(48 * time.Hour)
			}
			clientSent = append(clientSent, r.base.ClientLevel)
			rec := r.send(func(st *step.Step) {
				st.Kind = rapid.SampledFrom([]step.Kind{step.Prompt, step.Continuation}).Draw(rt, "kind")
				if st.Kind == step.Prompt {
					st.Text = rapid.SampledFrom([]string{"low", "medium", "high", "xhigh", "low think hard"}).Draw(rt, "prompt")
					st.FollowUp = rapid.IntRange(0, 5).Draw(rt, "follow-up") == 0
					return
				}
				result := rapid.SampledFrom([]step.Result{step.OK, step.Failed}).Draw(rt, "result")
				st.Tools = []step.Tool{{Name: "sh", Input: "a", Result: result}, {Name: "sh", Input: "b", Result: result}}
			})

			if !slices.Contains(own, rec.Sent) && !slices.Contains(clientSent, rec.Sent) {
				rt.Fatalf("%s went to a model with %v, whose client sent %v: %s", rec.Sent, own, clientSent, rec.Reason)
			}
			if rec.Sent == level.Max && !askedForMax && !slices.Contains(clientSent, level.Max) {
				rt.Fatalf("max went out unasked: %s", rec.Reason)
			}
			if model == "no-line" && rec.Source == policy.SourceAuto && rec.Changed && rec.Minimum == level.Unset {
				if rec.Sent > max(rec.Usual, rec.ClientLevel) || rec.Expected.Warm && rec.Sent < last {
					rt.Fatalf("a model with no line moved from %s to %s, %s: %s", last, rec.Sent, rec.Delivery, rec.Reason)
				}
			}
			last = rec.Sent
		}
	})
}

func TestAModelWithNoLineGetsOnlyLevelsThatItsClientGotThrough(t *testing.T) {
	r := newCatalogRig(t, "local-coder", high)
	r.expect(r.prompt("low"), high, shift.None, policy.NoteMayLack)
	r.stick(policy.Route{Level: xhigh})
	if got := r.prompt("low"); got.Sent != high || !strings.Contains(got.Reason, "local-coder may have no xhigh") {
		t.Errorf("a route sent %s: %s", got.Sent, got.Reason)
	}

	accepted := r.outcome
	r.outcome = step.Outcome{Status: 400}
	r.open("refused", medium)
	r.prompt("medium")
	r.outcome = accepted
	r.open("after the refusal", high)
	r.expect(r.prompt("low"), high, shift.None, policy.NoteMayLack)

	r.open("accepted", medium)
	r.expect(r.prompt("high"), medium, shift.Held, policy.NoteUnlisted)
	r.open("later", high)
	r.expect(r.prompt("high"), high, shift.None, "")
	r.expect(r.prompt("medium"), high, shift.Held, policy.NoteCache)
	r.now = r.now.Add(time.Hour)
	r.expect(r.prompt("medium"), medium, shift.Cold, "")
}

func TestOneLevelUpOrDownIsOneOfTheModelsOwn(t *testing.T) {
	for _, test := range []struct {
		model, prompt string
		usual, want   level.Level
	}{
		{"glm-5.3", "xhigh", low, high},
		{"glm-5.3", "xhigh", high, high},
		{"glm-5.3", "low", high, high},
		{"qwen3.8-max", "xhigh", medium, medium},
		{"qwen3.8-max", "low", xhigh, medium},
		{"qwen4-max", "low", xhigh, high},
	} {
		if got := newCatalogRig(t, test.model, test.usual).prompt(test.prompt); got.Sent != test.want {
			t.Errorf("%+v: sent %s: %s", test, got.Sent, got.Reason)
		}
	}

	r := newCatalogRig(t, "glm-5.3", low)
	r.settings.ShiftBudget = math.Inf(1)
	r.prompt("low")
	r.expect(r.tools(step.Failed, step.Failed), high, shift.Paid, policy.NoteFailures)
}

func TestThePriceGateRemembersTheTier(t *testing.T) {
	for tier, want := range map[string]float64{"": 0.48, "fast": 0.96, "flex": 0.24} {
		r := newRig(t, "top-level", high)
		r.outcome.Usage.Tier = tier
		r.prompt("high")
		r.outcome = step.Outcome{Status: 200, CacheSeconds: 300, Bytes: 300_000}
		r.tools(step.OK)
		if got := r.prompt("medium").ShiftPrice; math.Abs(got-want) > 1e-9 {
			t.Errorf("on %q the change is priced at $%v, want $%v", tier, got, want)
		}
	}
}
