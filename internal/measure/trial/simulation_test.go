package trial

import (
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"effort/internal/classify"
	"effort/internal/classify/embedded"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
	"effort/internal/store/row"
	"effort/internal/testkit/publicdata"
)

// underRaceDetector spares the simulations, which are pure arithmetic, a run that it would only slow.
var underRaceDetector = func() bool {
	info, _ := debug.ReadBuildInfo()
	return info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}()

const turnsPerDay = 100

// publicTurns returns the public turns, by conversation, with the policy's picks for a user at high.
// They have no times and no interruptions.
func publicTurns(t *testing.T) (turns []row.Turn) {
	if testing.Short() {
		t.Skip("takes a minute")
	}
	type publicTurn struct {
		classify.Input
		ID, Model       string
		Steps, Failures int
		Cost            float64 `json:"cost_usd"`
		Cold            bool    `json:"cold_cache"`
		Context         int     `json:"context_tokens"`
	}
	states := map[string]policy.State{}
	for _, line := range publicdata.Rows[publicTurn](t, "turns.jsonl.xz") {
		verdict, _ := embedded.New().Classify(t.Context(), line.Input)
		conversation := line.ID[:strings.LastIndex(line.ID, "-")]
		state := policy.Advance(states[conversation], policy.Facts{
			Step:     step.Step{Loop: step.Main, Kind: step.Prompt, Text: line.Prompt, ClientLevel: level.High, SavedLevel: level.High},
			Settings: policy.Settings{Mode: policy.Enforce, Goal: policy.Save},
			Answers:  policy.Answers{Prompt: &verdict},
		})
		states[conversation] = state
		turns = append(turns, row.Turn{
			Conversation: conversation, Typed: true, Corrects: IsCorrection(line.Prompt),
			Known:   row.Known{Model: line.Model, Pick: state.Turn.Pick.Level, Difficulty: row.Difficulty(&verdict), Context: line.Context, Cold: line.Cold},
			Dollars: line.Cost, Steps: line.Steps, FailedTools: line.Failures,
		})
	}
	return turns
}

// inventedTurns have log-normal costs, with a tail about as heavy as real ones.
func inventedTurns() []row.Turn {
	random, turns := rand.New(rand.NewPCG(1, 1)), make([]row.Turn, 2000)
	for i := range turns {
		difficulty := 1 + 3*random.Float64()
		cost := math.Exp(0.8*difficulty - 2.5 + 1.1*random.NormFloat64())
		turns[i] = row.Turn{
			Conversation: string(rune('0' + i/5)), Typed: true, Corrects: random.IntN(20) == 0, Interrupts: random.IntN(20) == 0,
			Known:   row.Known{Pick: level.Low + level.Level(difficulty-0.5), Difficulty: difficulty},
			Dollars: cost, Seconds: 60 * cost, Steps: 1 + int(10*cost), FailedTools: random.IntN(1 + int(cost)),
		}
	}
	return turns
}

func unitsBy(unit policy.Unit, turns []row.Turn) []Unit {
	turns = slices.Clone(turns)
	for i := range turns {
		turns[i].Draw = policy.Draw{Unit: unit, Share: 0.5}
	}
	return Units(turns)
}

// world draws units from a population, with replacement, and looks at the trial after every day's work.
type world struct {
	population   []Unit
	trials, days int
	// shares take equal stretches of the days.
	shares []float64
	// effect multiplies a routed unit's dollars. Nil means no effect.
	effect func(row.Known) float64
}

type findings struct {
	// claimed is the share of trials in which any metric ever excluded "no change", and missed the share
	// whose dollars ever excluded the true change.
	claimed, missed float64
	truth, estimate float64
	// turnsToVerdict is sorted, and holds infinity for a trial that never got one.
	turnsToVerdict []float64
}

func (w world) run() (f findings) {
	if w.effect == nil {
		w.effect = func(row.Known) float64 { return 1 }
	}
	var routed, control float64
	for _, u := range w.population {
		routed, control = routed+u.Outcome[Dollars]*w.effect(u.Known), control+u.Outcome[Dollars]
	}
	f.truth = routed/control - 1
	for seed := range w.trials {
		random, trial := rand.New(rand.NewPCG(uint64(seed), 2)), New(nil)
		var claimed, missed float64
		decided := math.Inf(1)
		for day := range w.days {
			w.work(trial, random, day)
			for m := range trial.sequences {
				if trial.counts.Compared >= MinUnits && trial.sequences[m].excludes(1) {
					claimed = 1
				}
			}
			if dollars := &trial.sequences[Dollars]; trial.counts.Compared >= MinUnits {
				if dollars.excludes(trial.ratioFor(f.truth)) {
					missed = 1
				}
				if dollars.excludes(1) {
					decided = min(decided, float64(trial.counts.Turns))
				}
			}
		}
		f.claimed += claimed / float64(w.trials)
		f.missed += missed / float64(w.trials)
		f.estimate += *trial.effect(Dollars).Change / float64(w.trials)
		f.turnsToVerdict = append(f.turnsToVerdict, decided)
	}
	slices.Sort(f.turnsToVerdict)
	return f
}

// ratioFor is the inverse of change, for dollars.
func (t *Trial) ratioFor(change float64) float64 {
	low, high := 1.0/widestRatio, float64(widestRatio)
	for range 30 {
		if middle := (low + high) / 2; t.change(Dollars, middle) < change {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

func (w world) work(trial *Trial, random *rand.Rand, day int) {
	for trial.counts.Turns < (day+1)*turnsPerDay {
		u := w.population[random.IntN(len(w.population))]
		u.Draw.Arm, u.Draw.Share = policy.Control, w.shares[day*len(w.shares)/w.days]
		if random.Float64() >= u.Draw.Share {
			u.Draw.Arm = policy.Routed
			u.Outcome[Dollars] *= w.effect(u.Known)
		}
		trial.Add(&u)
	}
}

func (f findings) turnsFor(share float64) float64 {
	return f.turnsToVerdict[int(share*float64(len(f.turnsToVerdict)))]
}

func fifthLess(row.Known) float64 { return 0.8 }

// cheapFallsDearRises makes the typical turn cheaper and the bill higher.
func cheapFallsDearRises(k row.Known) float64 {
	if k.Pick >= level.High {
		return 1.5
	}
	return 0.5
}

// lowering returns the turns of a user at high whose picks only lower, and the effect that takes a share off the
// whole bill from the changed turns alone.
func lowering(turns []row.Turn, saved float64) ([]row.Turn, func(row.Known) float64) {
	turns = slices.Clone(turns)
	var bill, changed float64
	for i, turn := range turns {
		bill += turn.Dollars
		if turns[i].Alike = turn.Known.Pick >= level.High; !turns[i].Alike {
			changed += turn.Dollars
		}
	}
	return turns, func(k row.Known) float64 {
		if k.Pick >= level.High {
			return 1
		}
		return 1 - saved*bill/changed
	}
}

// bears reports whether a forecast is near the wait that most trials had. Heavy tails make it err long.
func (f findings) bears(forecast Forecast) bool {
	return f.turnsFor(0.5)/1.4 <= float64(forecast.Turns) && float64(forecast.Turns) <= 1.4*f.turnsFor(0.8)
}

func simulateChangedTurns(t *testing.T, all []row.Turn, trials int, saved float64) findings {
	turns, effect := lowering(all, saved)
	units, half := unitsBy(policy.PerTurn, turns), []float64{0.5}
	none, saving := world{units, trials, 60, half, nil}.run(), world{units, trials, 40, half, effect}.run()
	comparingAll := world{unitsBy(policy.PerTurn, all), trials / 4, 60, half, effect}.run()
	median, forecast := saving.turnsFor(0.5), Plan(turns, 0.5)
	work, _ := New(units).mix()
	t.Logf("%d trials: %.1f%% claimed an effect that was not there, and %.1f%% ever missed the true %+.1f%%; mean estimate %+.1f%%", trials,
		100*none.claimed, 100*saving.missed, 100*saving.truth, 100*saving.estimate)
	t.Logf("verdict after %.0f turns in half and %.0f in 80%%, against %.0f in half when every turn is compared; forecast %+v from %+v",
		median, saving.turnsFor(0.8), comparingAll.turnsFor(0.5), forecast, work)
	if none.claimed > 0.03 || saving.missed > 0.03 {
		t.Error("over 3% of the trials made a false claim")
	}
	if math.Abs(saving.estimate-saving.truth) > 0.015 {
		t.Error("the estimate is biased")
	}
	if median > comparingAll.turnsFor(0.5)/2 {
		t.Error("leaving out the turns that are alike should halve the wait")
	}
	if forecast.Change == saved && !saving.bears(forecast) {
		t.Error("the forecast is far off")
	}
	return saving
}

// simulate checks the method's promises. Tolerance is for the mean estimate, which fewer trials leave noisier.
func simulate(t *testing.T, turns []row.Turn, trials int, tolerance float64) {
	byTurn, byConversation := unitsBy(policy.PerTurn, turns), unitsBy(policy.PerConversation, turns)
	for name, w := range map[string]world{
		"no effect":                  {byTurn, trials, 60, []float64{0.5}, nil},
		"no effect, shares change":   {byTurn, trials, 60, []float64{0.1, 0.5, 0.2}, nil},
		"no effect, by conversation": {byConversation, trials, 60, []float64{0.5}, nil},
		"saving":                     {byTurn, trials, 90, []float64{0.5}, fifthLess},
		"saving, share 0.2":          {byTurn, trials / 4, 180, []float64{0.2}, fifthLess},
		"saving, by conversation":    {byConversation, trials / 4, 400, []float64{0.5}, fifthLess},
		"uneven effect":              {byTurn, trials / 4, 90, []float64{0.2, 0.5}, cheapFallsDearRises},
	} {
		t.Run(name, func(t *testing.T) {
			f := w.run()
			t.Logf("%d trials: %.1f%% claimed, %.1f%% ever missed the true %+.1f%%, mean estimate %+.1f%%, verdict after %.0f turns in half and %.0f in 80%%",
				w.trials, 100*f.claimed, 100*f.missed, 100*f.truth, 100*f.estimate, f.turnsFor(0.5), f.turnsFor(0.8))
			if f.missed > 0.05 || w.effect == nil && f.claimed > 0.05 {
				t.Error("over 5% of the trials made a false claim")
			}
			if w.effect == nil {
				return
			}
			if math.Abs(f.estimate-f.truth) > tolerance {
				t.Error("the estimate is biased")
			}
			if strings.HasPrefix(name, "saving") && w.population[0].Draw.Unit == policy.PerTurn {
				forecast := Plan(turns, w.shares[0]).Turns
				t.Logf("forecast %d turns", forecast)
				if ratio := f.turnsFor(0.5) / float64(forecast); ratio < 0.6 || ratio > 1.4 {
					t.Error("the forecast is far off")
				}
			}
		})
	}
}

func TestSimulatedTrialsOnInventedTurns(t *testing.T) {
	if underRaceDetector {
		simulate(t, inventedTurns(), 40, 0.05)
		return
	}
	simulate(t, inventedTurns(), 120, 0.025)
	simulateChangedTurns(t, inventedTurns(), 120, 0.1)
}

func TestSimulatedTrialsOnPublicTurns(t *testing.T) {
	turns := publicTurns(t)
	simulate(t, turns, 400, 0.015)
	if f := simulateChangedTurns(t, turns, 500, Sought); f.turnsFor(0.5) > 1200 || !f.bears(Plan(nil, 0.5)) {
		t.Errorf("a fifth of the bill should show within 1,200 turns, and near the %d that publicMix forecasts", Plan(nil, 0.5).Turns)
	}

	units := unitsBy(policy.PerTurn, turns)
	rand.New(rand.NewPCG(3, 3)).Shuffle(len(units), func(i, j int) { units[i], units[j] = units[j], units[i] })
	trial, plain, corrections := New(units), 0.0, 0.0
	for _, u := range units {
		plain += math.Pow(u.Outcome[Dollars]/trial.mean(Dollars)-1, 2) / float64(len(units))
		corrections += u.Outcome[Corrections]
	}
	work, _ := trial.mix()
	t.Logf("spread %.2f, against %.2f for a plain mean; %.0f of %d turns were corrected", work.spread, plain, corrections, len(units))
	if work.spread >= plain {
		t.Error("adjusting should lower the spread")
	}
}
