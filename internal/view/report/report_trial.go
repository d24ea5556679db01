package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"effort/internal/config"
	"effort/internal/measure/trial"
	"effort/internal/router/policy"
	"effort/internal/store/row"
)

const (
	// suggestedShare reaches a verdict soonest.
	suggestedShare = 0.5
	// paceWindow is the recent past from which turns a day are counted.
	paceWindow = 28 * day
)

// Trial is the randomised trial's state.
type Trial struct {
	// Share is the setting in force.
	Share float64 `json:"share"`
	// Started and Result are zero before the first draw.
	Started time.Time `json:"started,omitzero"`
	*trial.Result
	// Forecast is nil once there is a verdict or while routing changes nothing, and Days is zero while the pace of work is not known.
	Forecast *trial.Forecast `json:"forecast,omitempty"`
	Days     int             `json:"forecast_days,omitempty"`

	// forecastShare is the share that the forecast assumes.
	forecastShare float64
}

// LoadTrial compares the arms, or plans a trial when nothing has been drawn.
func LoadTrial(ctx context.Context, in Input) (Trial, error) {
	t := Trial{Share: config.Trial.Get(in.Config)}
	turns, err := in.Store.TrialTurns(ctx, in.TrialSince)
	if err != nil {
		return t, err
	}
	units := trial.Units(turns)
	if len(units) == 0 {
		history, err := in.Store.Turns(ctx, in.Now.Add(-paceWindow))
		t.forecastShare = cmp.Or(t.Share, suggestedShare)
		t.Forecast = new(trial.Plan(history, t.forecastShare))
		t.Days = daysFor(t.Forecast.Turns, history, in.Now)
		return t, err
	}
	running := trial.New(units)
	t.Started, t.Result = units[0].Started, new(running.Result())
	// Once many units in a row were alike, there is no telling when the next will differ.
	if t.Verdict == trial.Undecided && (t.Compared > 0 || len(units) < trial.MinUnits) {
		t.forecastShare = cmp.Or(t.Share, units[len(units)-1].Draw.Share)
		t.Forecast = new(running.Remaining(t.forecastShare))
		t.Days = daysFor(t.Forecast.Turns, slices.DeleteFunc(turns, func(turn row.Turn) bool {
			return turn.Draw == policy.Draw{} || in.Now.Sub(turn.Started) > paceWindow
		}), in.Now)
	}
	return t, nil
}

// daysFor returns how long the turns take at the recent pace. Less than a day's work shows no pace.
func daysFor(turns int, recent []row.Turn, now time.Time) int {
	var elapsed time.Duration
	for _, turn := range recent {
		elapsed = max(elapsed, now.Sub(turn.Started))
	}
	if elapsed < day {
		return 0
	}
	return int(math.Ceil(float64(turns) / float64(len(recent)) * float64(elapsed) / float64(day)))
}

var metricLabels = map[trial.Metric]string{
	trial.Dollars: "dollars", trial.Seconds: "model time", trial.Steps: "steps",
	trial.FailedTools: "failed tools", trial.Interruptions: "interruptions", trial.Corrections: "corrections",
}

// EffectText is an effect in words.
type EffectText struct{ Metric, Change, Interval, Finding, Routed, Control string }

// DescribeEffect words an effect. The ends of its interval are rounded outward.
func DescribeEffect(e trial.Effect) EffectText {
	signed := func(change float64, round func(float64) float64) string {
		return fmt.Sprintf("%+d%%", int(round(100*change)))
	}
	mean := func(value float64) string {
		switch e.Metric {
		case trial.Dollars:
			return Money(value)
		case trial.Seconds:
			return fmt.Sprintf("%.0f s", value)
		default:
			return fmt.Sprintf("%.2f", value)
		}
	}
	text := EffectText{metricLabels[e.Metric], "-", "too early to tell", "", mean(e.Routed), mean(e.Control)}
	if e.Change != nil {
		text.Change = signed(*e.Change, math.Round)
	}
	switch {
	case e.Low != nil && e.High != nil:
		text.Interval = signed(*e.Low, math.Floor) + " to " + signed(*e.High, math.Ceil)
	case e.Low != nil:
		text.Interval = signed(*e.Low, math.Floor) + " or above"
	case e.High != nil:
		text.Interval = signed(*e.High, math.Ceil) + " or below"
	}
	if e.Fell() {
		text.Finding = "fell"
	} else if e.Rose() {
		text.Finding = "rose"
	}
	return text
}

// sizeOfChange words the size of a change from its interval's end nearer to zero and its farther one, which may be open.
func sizeOfChange(near, far *float64) string {
	if near == nil {
		return ""
	}
	least := math.Floor(100 * math.Abs(*near))
	if far == nil {
		return fmt.Sprintf("%.0f%% or more", least)
	}
	return fmt.Sprintf("%.0f%% to %.0f%%", least, math.Ceil(100*math.Abs(*far)))
}

// Headline gives the verdict, and any trouble that rose with it.
func (t Trial) Headline() string {
	switch {
	case t.Result == nil && t.Share == 0:
		return "No trial has run, so nothing here shows whether routing pays."
	case t.Result == nil:
		return "The trial is on, and has seen no turn yet."
	}
	cost := t.Effects[trial.Dollars]
	text := map[trial.Verdict]string{
		trial.Undecided: "No verdict yet on whether routing pays.",
		trial.Saves:     fmt.Sprintf("Routing saves money: it cuts the bill by %s.", sizeOfChange(cost.High, cost.Low)),
		trial.CostsMore: fmt.Sprintf("Routing costs more: it raises the bill by %s.", sizeOfChange(cost.Low, cost.High)),
		trial.Similar:   fmt.Sprintf("Routing changes the bill by less than %.0f%% either way.", 100*trial.Negligible),
	}[t.Verdict]
	var worse []string
	for _, effect := range t.Effects {
		if effect.Metric.IsTrouble() && effect.Rose() {
			worse = append(worse, metricLabels[effect.Metric])
		}
	}
	if len(worse) > 0 {
		text += " Routed work has more " + strings.Join(worse, " and more ") + "."
	}
	return text
}

// Notes says what the trial rests on, how long it has to go, and what to do next.
func (t Trial) Notes() (notes []string) {
	if t.Result != nil {
		notes = append(notes, fmt.Sprintf("Since %s, chance has routed %s of %s and left %s at your own level.",
			t.Started.Format("Jan 2, 2006"), number(t.Routed), t.drawn(), number(t.Control)))
		if alike := t.Routed + t.Control - t.Compared; alike > 0 {
			notes = append(notes, fmt.Sprintf("Routing makes no difference to %s of them, so it is judged on the other %s. The result is scaled to all of them.",
				number(alike), number(t.Compared)))
		}
		if t.Unpriced > 0 {
			notes = append(notes, fmt.Sprintf("The dollars leave out %s with no known price.", count(t.Unpriced, "request")))
		}
	}
	if t.Forecast != nil {
		notes = append(notes, t.forecastLines()...)
	}
	switch {
	case t.Result == nil && t.Share == 0:
		notes = append(notes, "Start one with `effort run --mode enforce --trial 0.5 claude`, or put trial = 0.5 in config.toml.")
	case t.Result == nil:
		notes = append(notes, "It runs only in enforce mode, and leaves out turns that you set by hand.")
	case t.Share > 0 && t.Verdict != trial.Undecided:
		notes = append(notes, "Set trial = 0 to end it, or let it run for a narrower range.")
	}
	return notes
}

// drawn counts the units by their plain name.
func (t Trial) drawn() string {
	switch all := t.Routed + t.Control; t.Conversations {
	case 0:
		return count(all, "turn")
	case all:
		return count(all, "conversation")
	default:
		return number(all) + " turns and conversations"
	}
}

func (t Trial) forecastLines() []string {
	// Two digits are all that a forecast deserves.
	unit := int(math.Pow10(max(0, len(fmt.Sprint(t.Forecast.Turns))-2)))
	turns, noun := (t.Forecast.Turns+unit/2)/unit*unit, "turn"
	if t.Result != nil {
		noun = "more turn"
	}
	text := fmt.Sprintf("With %.3g%% of turns left unrouted, a %.3g%% change in cost should show after about %s", 100*t.forecastShare, 100*t.Forecast.Change, count(turns, noun))
	if t.Days > 365 {
		text += ", which is over a year at your pace"
	} else if t.Days > 0 {
		text += ", or " + count(t.Days, "day") + " at your pace"
	}
	basis := "That is an estimate from public turns' costs."
	if t.Forecast.OwnSpread {
		basis = "That is an estimate from your own costs."
	}
	if t.Result == nil {
		basis += " It takes longer on a model that loses its cache when the level changes."
	}
	return []string{text + ".", basis}
}

func trialTopic(_ context.Context, in Input) (any, []Line, error) {
	t := in.trial
	texts := []string{t.Headline()}
	if t.Result != nil {
		const row = "  %-14s %7s  %-24s %9s %11s"
		texts = append(texts, fmt.Sprintf(row, "", "change", "95% range", "routed", "left alone"))
		for _, effect := range t.Effects {
			e := DescribeEffect(effect)
			texts = append(texts, fmt.Sprintf(row, e.Metric, e.Change, e.Interval+"  "+e.Finding, e.Routed, e.Control))
		}
		texts = append(texts, "The last two columns are plain means. The change allows for how hard the work was, so it can differ from them.")
	}
	return t, labelled("Trial", append(texts, t.Notes()...)...), nil
}

// ExplainTrial is the notice for a trial that is about to start: what it does, and how long a verdict should take.
func ExplainTrial(ctx context.Context, in Input) (string, error) {
	t, err := LoadTrial(ctx, in)
	if err != nil {
		return "", err
	}
	lines := []string{fmt.Sprintf("a trial is on: %.3g%% of the work stays at your own level, at random. `effort report` shows the result.", 100*config.Trial.Get(in.Config))}
	if t.Forecast != nil {
		lines = append(lines, t.forecastLines()...)
	}
	return strings.Join(lines, "\n  "), nil
}
