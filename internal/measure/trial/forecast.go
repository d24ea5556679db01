package trial

import (
	"sort"

	"effort/internal/router/policy"
	"effort/internal/store/row"
)

const (
	// Sought is the change in the whole bill that a forecast is first made for.
	Sought = 0.2
	// mostSaving is about the most that a lower level takes off the units that it runs.
	mostSaving = 0.7
	// enoughHistory is how many units it takes to trust their own mix. Fewer have seldom met the tail.
	enoughHistory = 200
	mostUnits     = 1 << 30
)

// Forecast estimates the work after which a change in dollars is about as likely as not to have shown.
type Forecast struct {
	Change float64 `json:"change"`
	// Turns counts those still to come.
	Turns int `json:"turns"`
	// OwnSpread says that it rests on the user's own costs, and not on public ones.
	OwnSpread bool `json:"own_spread"`
}

// mix is what a forecast needs to know of the work.
type mix struct {
	// turns is how many go by for each compared unit, and bill the compared units' share of the dollars.
	turns, bill float64
	// spread is the mean squared error of the predictions over the squared mean cost, on the compared units.
	spread float64
}

// publicMix is that of the public turns that docs/figures.md describes.
var publicMix = mix{turns: 1.6, bill: 0.45, spread: 7.8}

// Plan is the forecast for a trial by turn that has not begun, from the turns before it.
func Plan(history []row.Turn, share float64) Forecast {
	turns := make([]row.Turn, len(history))
	for i, turn := range history {
		turns[i] = turn
		turns[i].Draw = policy.Draw{Arm: policy.Routed, Unit: policy.PerTurn, Share: share}
	}
	work, own := New(Units(turns)).mix()
	return work.forecast(share, 1, 0, own)
}

// Remaining is the forecast for the rest of the trial, if it goes on at the share.
func (t *Trial) Remaining(share float64) Forecast {
	work, own := t.mix()
	scale := 1.0
	if own {
		scale = t.sequences[Dollars].scale / t.mean(Dollars)
	}
	return work.forecast(share, scale, t.counts.Compared, own)
}

// mix takes the public figure for whatever the trial has too little of.
func (t *Trial) mix() (work mix, ownSpread bool) {
	work = publicMix
	if t.counts.Conversations > 0 {
		work.turns = float64(t.counts.Turns) / float64(max(1, t.counts.Compared))
	}
	compared, mean := float64(t.counts.Compared), t.mean(Dollars)
	if t.counts.Turns < enoughHistory || mean <= 0 {
		return work, false
	}
	work.turns, work.bill = float64(t.counts.Turns)/compared, compared*mean/(t.routed.sum[Dollars]+t.control.sum[Dollars])
	if compared < enoughHistory {
		return work, false
	}
	work.spread = t.misses / compared / (mean * mean)
	return work, true
}

// forecast halves the change sought while the compared units could not give it, or it should have shown already.
func (w mix) forecast(share, scale float64, compared int, ownSpread bool) Forecast {
	needed := func(change float64) int { return unitsToSee(change/w.bill, w.spread*designWeight(share), scale) }
	change := Sought
	for change > mostSaving*w.bill || needed(change) <= compared && change > Sought/1000 {
		change /= 2
	}
	return Forecast{Change: change, Turns: int(float64(max(1, needed(change)-compared)) * w.turns), OwnSpread: ownSpread}
}

// unitsToSee returns the count at which a saving's expected difference meets the boundary.
// The variance of one unit and the scale are in terms of the mean outcome.
func unitsToSee(saving, variance, scale float64) int {
	gap := saving / (1 - saving/2)
	return sort.Search(mostUnits, func(units int) bool {
		return units >= MinUnits && float64(units)*gap >= boundary(float64(units)*variance, scale, risks[Dollars])
	})
}
