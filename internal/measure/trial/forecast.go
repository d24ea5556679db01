package trial

import (
	"sort"

	"effort/internal/router/policy"
	"effort/internal/store/row"
)

const (
	// Sought is the change in dollars that a forecast is first made for.
	Sought = 0.2
	// publicSpread is the mean squared error of the predictions over the squared mean cost, on the public turns
	// that docs/trial.md describes.
	publicSpread = 3.7
	// enoughHistory is how many units it takes to trust their own spread. Fewer have seldom met the tail.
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

// Plan is the forecast for a trial by turn that has not begun, from the turns before it.
func Plan(history []row.Turn, share float64) Forecast {
	turns := make([]row.Turn, len(history))
	for i, turn := range history {
		turns[i] = turn
		turns[i].Draw = policy.Draw{Arm: policy.Routed, Unit: policy.PerTurn, Share: share}
	}
	spread, own := New(Units(turns)).spread()
	return Forecast{Change: Sought, Turns: unitsToSee(Sought, spread*designWeight(share), 1), OwnSpread: own}
}

// Remaining is the forecast for the rest of the trial, if it goes on at the share. Once a change of the size
// sought should have shown, it looks for one of half that size.
func (t *Trial) Remaining(share float64) Forecast {
	spread, own := t.spread()
	variance, scale := spread*designWeight(share), 1.0
	if own {
		scale = t.sequences[Dollars].scale / t.mean(Dollars)
	}
	change := Sought
	for unitsToSee(change, variance, scale) <= t.units() && change > Sought/1000 {
		change /= 2
	}
	units := max(1, unitsToSee(change, variance, scale)-t.units())
	return Forecast{Change: change, Turns: units * max(1, t.counts.Turns) / max(1, t.units()), OwnSpread: own}
}

func (t *Trial) spread() (spread float64, own bool) {
	mean := t.mean(Dollars)
	if t.units() < enoughHistory || mean <= 0 {
		return publicSpread, false
	}
	return t.misses / float64(t.units()) / (mean * mean), true
}

// unitsToSee returns the count at which a saving's expected difference meets the boundary.
// The variance of one unit and the scale are in terms of the mean outcome.
func unitsToSee(saving, variance, scale float64) int {
	gap := saving / (1 - saving/2)
	return sort.Search(mostUnits, func(units int) bool {
		return units >= MinUnits && float64(units)*gap >= boundary(float64(units)*variance, scale, risks[Dollars])
	})
}
