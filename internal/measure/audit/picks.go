package audit

import (
	"cmp"
	"math"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/shift"
)

// pickTally adds routed requests up, each with its weight in the sample.
type pickTally struct {
	goal                      policy.Goal
	requests, cost, typed     float64
	turns, lower, higher      float64
	free, paid, held, returns float64
	wanted                    map[level.Level]float64
	// judged counts the requests of judged turns, and hard those judged high or above.
	judged, hard float64
	// below counts the turns that started under the classifier's level, and wouldBeBelow does so for each scenario.
	below        float64
	wouldBeBelow [len(scenarios)]float64
	moves        [firstFixed]moves
}

func newPickTally(goal policy.Goal) *pickTally {
	return &pickTally{goal: goal, wanted: map[level.Level]float64{}}
}

func (t *pickTally) add(r *routed) {
	addIf := func(counts bool, to *float64) {
		if counts {
			*to += r.weight
		}
	}
	t.requests, t.cost = t.requests+r.weight, t.cost+r.weight*r.cost.total()
	for i := range t.moves {
		t.moves[i].add(r.entry, r.would[i], r.weight)
	}
	addIf(r.routable(), &t.typed)
	addIf(r.judged != level.Unset, &t.judged)
	addIf(r.judged >= level.High, &t.hard)
	if !r.opensTurn {
		return
	}
	t.turns += r.weight
	t.wanted[r.wanted] += r.weight
	addIf(r.level < r.judged, &t.below)
	for i, would := range r.would {
		addIf(would.level < r.judged, &t.wouldBeBelow[i])
	}
	changes := r.wanted != r.level
	addIf(r.wanted < r.level, &t.lower)
	addIf(r.wanted > r.level, &t.higher)
	addIf(!changes && r.delivery == shift.Paid, &t.returns)
	addIf(changes && r.delivery == shift.Paid, &t.paid)
	addIf(changes && r.delivery == shift.Held, &t.held)
	addIf(changes && r.delivery != shift.Paid && r.delivery != shift.Held, &t.free)
}

// finish scales the sample up to the exact totals.
func (t *pickTally) finish(all *tally) (Picks, []Estimate) {
	turns := func(weighted float64) int { return int(math.Round(weighted * float64(all.typed) / cmp.Or(t.typed, 1))) }
	picks := Picks{
		Goal: t.goal, Turns: turns(t.turns), Wanted: map[level.Level]int{}, Lower: turns(t.lower), Higher: turns(t.higher),
		Free: turns(t.free), Paid: turns(t.paid), Held: turns(t.held), Returns: turns(t.returns),
		Hard: percent(t.hard, t.judged), Below: percent(t.below, t.turns),
	}
	for l, weighted := range t.wanted {
		picks.Wanted[l] = turns(weighted)
	}
	estimates := []Estimate{}
	if all.Totals.Requests == 0 {
		return picks, estimates
	}
	for i, name := range scenarios {
		var estimate Estimate
		if i < firstFixed {
			estimate = t.moves[i].estimate(t.requests, t.cost)
			estimate.Rewrites *= all.Totals.Cost / cmp.Or(t.cost, 1)
		} else {
			estimate = all.moves[i-firstFixed].estimate(float64(all.Totals.Requests), all.Totals.Cost)
		}
		estimate.Name, estimate.Below = name, percent(t.wouldBeBelow[i], t.turns)
		estimates = append(estimates, estimate)
	}
	return picks, estimates
}

func percent(part, whole float64) float64 { return 100 * part / cmp.Or(whole, 1) }
