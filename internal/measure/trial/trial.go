package trial

import "effort/internal/router/policy"

const (
	// MinUnits is how many compared units come before any interval. They set each metric's scale.
	MinUnits = 20
	// Negligible is the change in dollars, either way, within which the arms count as costing the same.
	Negligible = 0.1
)

// risks add up to 5%, so that all the intervals hold together. Most of it goes to the question of the verdict.
var risks = Outcome{Dollars: 0.03, Seconds: 0.004, Steps: 0.004, FailedTools: 0.004, Interruptions: 0.004, Corrections: 0.004}

// leastScales stand in where the first units happen to show next to nothing.
var leastScales = Outcome{Dollars: 0.001, Seconds: 0.1, Steps: 1, FailedTools: 0.2, Interruptions: 0.1, Corrections: 0.1}

// Verdict is what the trial has shown about dollars.
type Verdict string

// Similar means a change within Negligible.
const (
	Undecided Verdict = "undecided"
	Saves     Verdict = "saves"
	CostsMore Verdict = "costs_more"
	Similar   Verdict = "similar"
)

// Effect is what routing does to the total of one metric, over all the drawn work. A change of -0.2 is 20% less than the control.
type Effect struct {
	Metric Metric `json:"metric"`
	// Routed and Control are the arms' plain means for a unit, before any adjustment.
	Routed  float64 `json:"routed_mean"`
	Control float64 `json:"control_mean"`
	// Change is nil while there is too little to go on. Low and High are nil where the interval has no end yet.
	Change *float64 `json:"change"`
	Low    *float64 `json:"low"`
	High   *float64 `json:"high"`
}

// Fell reports whether the whole interval is below zero.
func (e Effect) Fell() bool { return e.High != nil && *e.High < 0 }

// Rose reports whether the whole interval is above zero.
func (e Effect) Rose() bool { return e.Low != nil && *e.Low > 0 }

// Result is the trial so far.
type Result struct {
	Verdict Verdict `json:"verdict"`
	// Routed and Control count units. Conversations counts those that are whole conversations.
	Routed        int `json:"routed"`
	Control       int `json:"control"`
	Conversations int `json:"conversations"`
	Turns         int `json:"turns"`
	// Compared counts the units that the two arms would have run differently.
	Compared int `json:"compared"`
	// Unpriced counts the requests that the dollars leave out.
	Unpriced int `json:"unpriced_requests"`
	// Effects is indexed by Metric.
	Effects [metrics]Effect `json:"effects"`
}

// Trial takes units in the order of their draws. Its result may be read as often as anyone likes.
type Trial struct {
	predictor *predictor
	// sequences take the compared units alone. The others would add noise and no effect.
	sequences [metrics]sequence
	// routed and control hold every unit, and the next two those that were compared.
	routed, control                 tally
	comparedRouted, comparedControl tally
	counts                          Result
	// misses sums the squared errors of the predictions of dollars.
	misses float64
}

// New returns a trial of the units.
func New(units []Unit) *Trial {
	t := &Trial{predictor: newPredictor()}
	for m := range t.sequences {
		t.sequences[m].risk = risks[m]
	}
	for i := range units {
		t.Add(&units[i])
	}
	return t
}

// Add enters the next unit.
func (t *Trial) Add(u *Unit) {
	t.counts.Turns += u.Turns
	t.counts.Unpriced += u.Unpriced
	if u.Draw.Unit == policy.PerConversation {
		t.counts.Conversations++
	}
	arm, compared := &t.routed, &t.comparedRouted
	if u.Draw.Arm == policy.Control {
		arm, compared = &t.control, &t.comparedControl
	}
	if arm.add(u.Outcome); u.Alike {
		return
	}
	compared.add(u.Outcome)
	t.counts.Compared++
	predicted, weight := t.predictor.next(u), designWeight(u.Draw.Share)
	for m, observed := range u.Outcome {
		t.sequences[m].add(u.Draw, weight, observed, predicted[m])
		if t.counts.Compared <= MinUnits {
			t.sequences[m].scale = max(t.mean(Metric(m)), leastScales[m])
		}
	}
	miss := u.Outcome[Dollars] - predicted[Dollars]
	t.misses += miss * miss
}

// mean is that of the compared units.
func (t *Trial) mean(m Metric) float64 {
	return (t.comparedRouted.sum[m] + t.comparedControl.sum[m]) / float64(max(1, t.counts.Compared))
}

// change scales a ratio on the compared units to all the work: the total had every unit been routed, against the
// total had none. It rises with the ratio, so it keeps an interval's promise.
func (t *Trial) change(m Metric, ratio float64) float64 {
	routed, control := t.comparedRouted.sum[m], t.comparedControl.sum[m]
	alike := (t.routed.sum[m] - routed) + (t.control.sum[m] - control)
	unrouted := routed/ratio + control
	if alike <= 0 {
		return ratio - 1
	}
	return (ratio - 1) * unrouted / (unrouted + alike)
}

// Result compares the arms.
func (t *Trial) Result() Result {
	result := t.counts
	result.Routed, result.Control = int(t.routed.count), int(t.control.count)
	for m := range metrics {
		result.Effects[m] = t.effect(m)
	}
	switch dollars := result.Effects[Dollars]; {
	case dollars.Fell():
		result.Verdict = Saves
	case dollars.Rose():
		result.Verdict = CostsMore
	case dollars.Low != nil && dollars.High != nil && *dollars.Low > -Negligible && *dollars.High < Negligible:
		result.Verdict = Similar
	default:
		result.Verdict = Undecided
	}
	return result
}

func (t *Trial) effect(m Metric) Effect {
	effect := Effect{Metric: m, Routed: t.routed.sum[m] / max(1, t.routed.count), Control: t.control.sum[m] / max(1, t.control.count)}
	if t.counts.Compared < MinUnits || t.comparedRouted.count == 0 || t.comparedControl.count == 0 {
		return effect
	}
	s := &t.sequences[m]
	ratio, known := s.ratio()
	switch {
	case known:
		effect.Change = new(t.change(m, ratio))
	case s.routed.outcome > 0:
		ratio = widestRatio
	case s.control.outcome > 0:
		ratio = 1.0 / widestRatio
	}
	if low, bounded := s.edge(1.0/widestRatio, ratio); bounded && ratio > 1.0/widestRatio {
		effect.Low = new(t.change(m, low))
	}
	if high, bounded := s.edge(widestRatio, ratio); bounded && ratio < widestRatio {
		effect.High = new(t.change(m, high))
	}
	return effect
}
