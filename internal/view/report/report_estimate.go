package report

import (
	"context"
	"fmt"
	"math"
	"time"

	"effort/internal/config"
	"effort/internal/measure/advice"
	"effort/internal/measure/baseline"
	"effort/internal/measure/trial"
	"effort/internal/router/policy"
)

// Estimate says what routing did to the bill and to the wait, against the user's usual level.
type Estimate struct {
	// Verdict is the trial's, once it has one. It then replaces the savings, which are nil.
	Verdict *string `json:"verdict"`
	// A negative saving is a cost. Percent is of what the bill would have been.
	USD     *advice.Range `json:"saving_usd"`
	Percent *advice.Range `json:"saving_percent"`
	Seconds *advice.Range `json:"saving_seconds"`
	// Moved counts the requests that went out at another level than the client's.
	Moved int `json:"requests_moved"`
	// PerTurn is nil until setup has run.
	PerTurn *CostPerTurn `json:"cost_per_turn"`

	// Mode explains why nothing moved. It is the default, unless the caller knows the traffic's.
	Mode policy.Mode `json:"-"`

	spent float64
}

// CostPerTurn is the mean list price of a typed turn, before setup and since. Each is nil without turns.
type CostPerTurn struct {
	Setup       time.Time `json:"setup"`
	Before      *float64  `json:"before_usd"`
	Since       *float64  `json:"since_usd"`
	TurnsBefore int       `json:"turns_before"`
	TurnsSince  int       `json:"turns_since"`
}

// LoadEstimate estimates the period's saving, unless the trial has measured it.
func LoadEstimate(ctx context.Context, in Input, work Work, t Trial) (e Estimate, err error) {
	past := advice.EstimatePast(work.Spend, in.Config.Catalog().Lookup)
	e = Estimate{Moved: past.Moved, spent: past.SpentUSD, Mode: config.Mode.Get(in.Config)}
	if t.Result != nil && t.Verdict != trial.Undecided {
		e.Verdict = new(t.Headline())
	} else {
		share := func(saved float64) float64 { return 100 * saved / max(past.SpentUSD+saved, 1e-9) }
		e.USD, e.Seconds, e.Percent = &past.USD, &past.Seconds, &advice.Range{Low: share(past.USD.Low), High: share(past.USD.High)}
	}
	e.PerTurn, err = loadCostPerTurn(ctx, in)
	return e, err
}

func loadCostPerTurn(ctx context.Context, in Input) (*CostPerTurn, error) {
	before, err := baseline.Load(in.Config.Paths.Data)
	if err != nil {
		return nil, fmt.Errorf("%w: delete it, or run `effort setup` again", err)
	}
	if before == nil {
		return nil, nil
	}
	spend, err := in.Store.Spend(ctx, before.At)
	turns, cost := 0, 0.0
	for _, s := range spend {
		turns, cost = turns+s.TypedTurns, cost+s.Cost+s.ClassifierCost
	}
	mean := func(cost float64, turns int) *float64 {
		if turns == 0 {
			return nil
		}
		return new(cost / float64(turns))
	}
	return &CostPerTurn{before.At.In(in.Now.Location()), mean(before.USD, before.Turns), mean(cost, turns), before.Turns, turns}, err
}

// Lines gives the answer, and then what it rests on.
func (e Estimate) Lines() (lines []string) {
	switch {
	case e.Verdict != nil:
		lines = []string{*e.Verdict, "The trial below measured that, so it replaces the estimate."}
	case e.Moved == 0 && e.Mode != policy.Enforce:
		lines = []string{fmt.Sprintf("Nothing saved: no level was changed, and the mode is %s. Run `effort setup` to start.", e.Mode)}
	case e.Moved == 0:
		lines = []string{"Nothing saved: no level was changed. `effort audit` looks for other savings."}
	default:
		lines = []string{e.dollarsLine(), e.waitLine(), "That is worked out from benchmarks. Only a trial measures it on your own work."}
	}
	if p := e.PerTurn; p != nil && p.Since != nil {
		line := fmt.Sprintf("A turn has cost %s since setup on %s (%s)", Money(*p.Since), p.Setup.Format("Jan 2"), count(p.TurnsSince, "turn"))
		if p.Before == nil {
			return append(lines, line+".")
		}
		lines = append(lines, fmt.Sprintf("%s, and %s before (%s).", line, Money(*p.Before), count(p.TurnsBefore, "turn")),
			"That includes every setting that setup changed, and any change in your work.")
	}
	return lines
}

func (e Estimate) dollarsLine() string {
	if e.spent == 0 {
		return "The catalog has no price for these models, so there is no estimate in dollars."
	}
	line := "Against your usual level, routing " + either(*e.USD, Money, "saved %s", "cost %s more")
	if e.USD.Low*e.USD.High > 0 {
		line += " (" + either(*e.Percent, func(percent float64) string { return fmt.Sprintf("%.0f%%", percent) }, "%s", "%s") + ")"
	}
	return line + "."
}

func (e Estimate) waitLine() string {
	if max(-e.Seconds.Low, e.Seconds.High) < 1 {
		return "Your wait for the model changed by less than a second."
	}
	return "You waited " + either(*e.Seconds, wait, "%s less", "%s longer") + " for the model."
}

// either words a range whose ends are gains where positive and losses where negative.
func either(r advice.Range, show func(float64) string, gain, loss string) string {
	low, high := show(math.Abs(r.Low)), show(math.Abs(r.High))
	between := func(from, to string) string {
		if from == to {
			return from
		}
		return from + " to " + to
	}
	switch {
	case r.Low >= 0:
		return fmt.Sprintf(gain, between(low, high))
	case r.High <= 0:
		return fmt.Sprintf(loss, between(high, low))
	default:
		return fmt.Sprintf(gain, "up to "+high) + " or " + fmt.Sprintf(loss, "up to "+low)
	}
}

func wait(seconds float64) string {
	if seconds < 120 {
		return count(int(math.Round(seconds)), "second")
	}
	return span(time.Duration(seconds) * time.Second)
}

func estimateTopic(ctx context.Context, in Input) (any, []Line, error) {
	e, err := LoadEstimate(ctx, in, in.work, in.trial)
	if e.Verdict != nil {
		return e, labelled("Verdict", e.Lines()...), err
	}
	if err != nil {
		return nil, nil, err
	}
	return e, in.work.unlessIdle("Estimate", e.Lines()), nil
}
