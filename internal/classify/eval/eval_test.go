package eval

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"effort/internal/classify"
	"effort/internal/classify/embedded"
	"effort/internal/router/level"
	"effort/internal/router/record"
	"effort/internal/store"
)

type labels = map[string]level.Level

func TestLabelIsTheUsersOrTheMedianWithTiesUp(t *testing.T) {
	for _, c := range []struct {
		labels labels
		want   level.Level
	}{
		{nil, level.Unset},
		{labels{"a": level.Low, "b": level.XHigh, "c": level.Medium}, level.Medium},
		{labels{"a": level.Low, "b": level.High}, level.High},
		{labels{"a": level.High, "b": level.High, store.ByUser: level.Low}, level.Low},
		{labels{store.ByUser: level.Max}, level.XHigh},
	} {
		if got := (&Case{Labels: c.labels}).Label(); got != c.want {
			t.Errorf("%v: got %v", c.labels, got)
		}
	}
}

func TestCorrectionLabelsItsSampledTurnOrStandsAlone(t *testing.T) {
	at := time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)
	set := Set{{Conversation: "c", Time: at, Labels: labels{"agent": level.Low}}, {Conversation: "c", Time: at.Add(time.Minute)}}
	got := set.Labelled([]store.Label{
		{Record: record.NewID(at.Add(time.Second)), Conversation: "c", Labeller: store.ByUser, Level: level.High},
		{Record: record.NewID(at), Conversation: "other", Labeller: store.ByUser, Level: level.Medium, Prompt: "excerpt"},
	})
	if len(got) != 2 || got[0].Label() != level.High || got[1].Prompt != "excerpt" || set[0].Label() != level.Low {
		t.Errorf("got %+v", got)
	}
}

func TestReadAnswer(t *testing.T) {
	for reply, want := range map[string]level.Level{
		"**XHigh**\r\n":                   level.XHigh,
		"Not low.\nI would say x-high.\n": level.XHigh,
		"medium\ntokens used: 812\n":      level.Medium,
		"follow the flow":                 level.Unset,
		(&Case{}).Question():              level.Unset,
	} {
		if got := ReadAnswer(reply); got != want {
			t.Errorf("%q: got %v", reply, got)
		}
	}
}

// needsHistory says high when it sees the previous answer and low when it does not.
type needsHistory struct{}

func (needsHistory) Classify(_ context.Context, in classify.Input) (classify.Verdict, error) {
	verdict := classify.Verdict{Classifier: "x", Version: "new", Threshold: 0.5, Effort: classify.Probabilities{Low: 1}}
	if in.PreviousAnswer != "" {
		verdict.Effort = classify.Probabilities{High: 0.75, XHigh: 0.25}
	}
	if in.Prompt == "fails" {
		return verdict, errors.New("down")
	}
	return verdict, nil
}

func TestScoreKeepsContextsThresholdsAndVersionsApart(t *testing.T) {
	turn := func(prompt string, l level.Level) *Case {
		return &Case{Input: classify.Input{Prompt: prompt, PreviousAnswer: "a"}, Labels: labels{"a": l}}
	}
	old := turn("excerpt", level.Low)
	old.Verdict = &classify.Verdict{Classifier: "x", Version: "old", Threshold: 0.5, Effort: classify.Probabilities{Low: 1}}
	scores := Score(t.Context(), needsHistory{}, Set{
		turn("a", level.High), turn("b", level.High), turn("c", level.High), turn("d", level.XHigh), turn("fails", level.Low), old,
	}, 0)
	if len(scores.Cards) != 2 || scores.Unscored != 1 || scores.Failure != "down" || scores.Cards[1].Contexts[0].Turns != 1 {
		t.Fatalf("%+v", scores)
	}
	card := scores.Cards[0]
	full, alone, strictest := card.Contexts[0], card.Contexts[1], card.Thresholds[len(sweep)-1]
	if full.Exact != 0.75 || full.TooLow != 0.25 || alone.TooLowByTwo != 1 || strictest.TooHigh != 0.75 || card.Constants[2].Exact != 0.75 {
		t.Errorf("%+v", card)
	}
	if got := fmt.Sprintf("%.3f %.3f", full.ExactLow, full.ExactHigh); got != "0.301 0.954" {
		t.Errorf("the interval for 3 of 4 is %s", got)
	}
}

// habits returns turns whose label is up to the function.
func habits(label func(subject string) level.Level) (set Set) {
	for i, verb := range []string{"update", "change", "adjust", "edit", "extend", "tweak", "rework", "patch", "revise", "amend"} {
		for _, subject := range []string{"billing", "sidebar", "ledger", "footer", "invoice", "tooltip"} {
			set = append(set, &Case{
				Conversation: fmt.Sprint(i), Labels: labels{store.ByUser: label(subject)},
				Input: classify.Input{Prompt: "please " + verb + " the " + subject + " code"},
			})
		}
	}
	return set
}

func TestTuneKeepsWhatGeneralises(t *testing.T) {
	shipped := embedded.New().Model()
	tuned, tuning, err := Tune(shipped, habits(func(subject string) level.Level {
		if subject == "billing" || subject == "ledger" || subject == "invoice" {
			return level.XHigh
		}
		return level.Low
	}))
	if err != nil || !tuning.Better || !tuned.Intact() || tuned.Version() == shipped.Version() || !shipped.Intact() {
		t.Fatalf("%+v, %v", tuning, err)
	}
	unseen, _ := embedded.Features(classify.Input{Prompt: "please modify the billing code"})
	if before, after := shipped.Score(unseen).Probabilities(), tuned.Score(unseen).Probabilities(); after.XHigh < 2*before.XHigh {
		t.Errorf("xhigh went from %v to %v", before.XHigh, after.XHigh)
	}
}

func TestTuneDropsWhatDoesNotBeatTheShippedModel(t *testing.T) {
	shipped, random := embedded.New().Model(), rand.New(rand.NewPCG(1, 1))
	set := habits(func(string) level.Level { return level.Low })
	for _, c := range set {
		// These labels follow the shipped model's own probabilities, so there is nothing to learn.
		features, _ := embedded.Features(c.Input)
		c.SetLabel(store.ByUser, shipped.Score(features).Probabilities().Pick(random.Float64()))
	}
	if tuned, tuning, err := Tune(shipped, set); tuned != nil || tuning.Better || err != nil {
		t.Errorf("%+v, %v", tuning, err)
	}
	if _, _, err := Tune(shipped, set[:MinTuningLabels-1]); err == nil {
		t.Error("tuned on too few labels")
	}
}
