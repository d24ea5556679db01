package explain

import (
	"strings"
	"testing"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

func TestDecision(t *testing.T) {
	type rec = record.Record
	const wrong = " If that was the wrong level, name the right one: `effort wrong LEVEL`."
	for name, c := range map[string]struct {
		change      func(*rec)
		text, brief string
	}{
		"a pick that was in force already": {func(r *rec) { r.Sent = level.Low },
			"This turn went out at low, below your usual medium. The router picked low: a chore." + wrong, "a chore"},
		"a control": {func(r *rec) { r.Trial = policy.Draw{Arm: policy.Control, Unit: policy.PerTurn} },
			"This turn went out at medium, your usual level. The router picked low: a chore. But a trial is running, and left this turn at your own level " +
				"to compare with routed ones. `effort report` shows what the trial has found so far.", "left at your level by the trial, instead of low"},
		"a /route in a control": {func(r *rec) {
			r.Trial.Arm, r.Source, r.Reason, r.Sent = policy.Control, policy.SourceSticky, "the phase chore, set by your /route", level.Low
		}, "This turn went out at low, below your usual medium. A route asks for low: the route chore, set by your /route. " +
			"`effort route clear` gives the choice back to the router.", "the route chore, set by your /route"},
		"shadow mode": {func(r *rec) { r.Mode = policy.Shadow },
			"This turn went out at medium, your usual level. The router picked low: a chore. But shadow mode only logs that, and does not send it. " +
				"To have picks sent, use `effort mode enforce`.", "shadow mode: would pick low"},
		"a warm cache": {func(r *rec) {
			r.Delivery, r.Note, r.Expected.Warm, r.Reason = shift.Held, policy.NoteCache, true, "a chore; rewriting the cache would cost $1"
		}, "This turn went out at medium, your usual level. The router picked low: a chore. But rewriting the cache would cost $1. " +
			"To get low anyway, use `effort route low`.", "wanted low, but a change would lose the cache"},
		"a cold first request that the first release blamed on the cache": {func(r *rec) {
			r.Delivery, r.Note, r.Reason = shift.Held, policy.NoteCache, "a chore; a drop lasts"
		}, "This turn went out at medium, your usual level. The router picked low: a chore. But a drop lasts. " +
			"To get low anyway, use `effort route low`.", "wanted low, but going back up later would cost extra"},
		"the first release's words for a goal's limit": {func(r *rec) {
			r.Wanted, r.Sent, r.Reason = level.High, level.High, "a race; xhigh is outside the band of low to high"
		}, "This turn went out at high, above your usual medium. The router picked high: a race (xhigh would fit, but your settings allow at most high)." + wrong,
			"a race (xhigh would fit, but your settings allow at most high)"},
		"a rate limit": {func(r *rec) { r.Sent, r.Status = level.Low, 429 },
			"This turn went out at low, below your usual medium. The provider refused it with HTTP 429 (rate limit). The router picked low: a chore. " +
				"Wait for your rate limit or quota to reset, and send it again.", "refused with 429 (rate limit); a chore"},
		"off": {func(r *rec) {
			r.Mode, r.Source, r.Wanted, r.Reason = policy.Off, policy.SourceClient, level.Medium, "the router is off"
		}, "This turn went out at medium, your usual level. The router made no pick: the router is off. `effort route on` turns the router on.",
			"not routed: the router is off"},
	} {
		r := rec{Loop: step.Main, Kind: step.Prompt, Mode: policy.Enforce, Source: policy.SourceAuto, Reason: "a chore",
			Usual: level.Medium, Wanted: level.Low, Sent: level.Medium, Delivery: shift.None}
		c.change(&r)
		if got := Decision(r, InShell("")); got.String() != c.text || got.Brief != c.brief {
			t.Errorf("%s:\n got %s\n     %s\nwant %s\n     %s", name, got, got.Brief, c.text, c.brief)
		}
	}
}

func TestANoteIsInPlainWordsAndOnlyForWhatIsNotRoutine(t *testing.T) {
	for want, rec := range map[string]record.Record{
		"":                            {Wanted: level.Medium, Reason: "a question", Status: 429},
		"you asked to think hard":     {Wanted: level.Medium, Note: policy.NoteCue},
		"shadow mode: would pick low": {Wanted: level.Low, Note: policy.RouterNote("low"), Mode: policy.Shadow},
		"too little context":          {Wanted: level.Medium, Note: policy.NoteNeedsContext, Reason: "too little context"},
		"left at your level by the trial, instead of low": {Wanted: level.Low, Note: policy.NoteControl, Trial: policy.Draw{Arm: policy.Control}},
	} {
		rec.Loop, rec.Source, rec.Sent = step.Main, policy.SourceAuto, level.Medium
		if got := Decision(rec, InShell("")).Note; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAdviceIsSpelledForWhereTheReaderIs(t *testing.T) {
	rec := record.Record{Loop: step.Main, Mode: policy.Shadow, Source: policy.SourceAuto, Wanted: level.Low, Sent: level.High}
	for want, commands := range map[string]Commands{"`effort mode enforce -c 100%d`": InShell("100%d"), "`/route enforce`": InClient("/route")} {
		if got := Decision(rec, commands).Advice; !strings.Contains(got, want) {
			t.Errorf("%q lacks %s", got, want)
		}
	}
}
