package verdict

import (
	"math"

	"effort/internal/solve/ladder"
)

const (
	// Margin is the most that a recommended setting should lose, as a share of the tasks.
	Margin = 0.05
	// mostRisk is the highest chance of a larger loss at which a setting is still recommended.
	// It is lower where the prior is a guess: for a ladder, and for a model with no curve.
	mostRisk, mostRiskOnAGuess = 1.0 / 3, 1.0 / 4
	// cheaperBelow is the ratio of costs under which a change is worth making.
	cheaperBelow = 0.95
	// A firm answer is 95% sure on which side of Margin the loss lies, or knows it to within closeEnough.
	// It takes leastFirmTasks of the user's own, whatever the curves say.
	zFirm          = 1.645
	closeEnough    = Margin / 2
	leastFirmTasks = 20
)

// Reason says why a setting is recommended.
type Reason string

// All but the first two keep the baseline.
const (
	Cheaper          Reason = "cheaper"
	SolvesMore       Reason = "solves_more"
	CheaperIsRisky   Reason = "cheaper_is_risky"
	NothingCheaper   Reason = "nothing_cheaper"
	NoCosts          Reason = "no_costs"
	NothingToCompare Reason = "nothing_to_compare"
)

// Recommendation is the one setting to use.
type Recommendation struct {
	Rungs  ladder.Rungs `json:"setting"`
	Reason Reason       `json:"reason"`
	Firm   bool         `json:"firm"`
	// MoreTasks and MoreCost estimate what a firm answer needs, if the figures hold and every setting runs on.
	MoreTasks int     `json:"more_tasks"`
	MoreCost  float64 `json:"more_cost"`
}

// recommend takes the cheapest setting that is unlikely to lose more than Margin. Failing that, it takes one that
// the runs alone show to solve more, and else the baseline, which comes first.
func recommend(settings []Setting) Recommendation {
	r := Recommendation{Rungs: settings[0].Rungs, Reason: NothingToCompare}
	var cheapest, best *Setting
	var taskCost float64
	var doubts, paired int
	for i := range settings {
		s := &settings[i]
		taskCost += s.Cost
		v := s.Versus
		if v == nil {
			continue
		}
		paired = max(paired, v.Tasks)
		switch {
		case v.Cost != nil && v.Cost.Value < cheaperBelow && v.risky:
			r.Reason, doubts = CheaperIsRisky, max(doubts, v.moreTasks)
		case v.Cost != nil && v.Cost.Value < cheaperBelow:
			if cheapest == nil || v.Cost.Value < cheapest.Versus.Cost.Value {
				cheapest = s
			}
		case v.Success.Low > 0 && v.Expected > 0:
			if best == nil || v.Expected > best.Versus.Expected {
				best = s
			}
		case r.Reason == CheaperIsRisky:
		case v.Cost == nil:
			r.Reason = NoCosts
		default:
			r.Reason = NothingCheaper
		}
	}
	switch {
	case cheapest != nil:
		r.Rungs, r.Reason, doubts = cheapest.Rungs, Cheaper, cheapest.Versus.moreTasks
	case best != nil:
		r.Rungs, r.Reason, doubts = best.Rungs, SolvesMore, best.Versus.moreTasks
	case r.Reason == NoCosts || r.Reason == NothingToCompare:
		return r
	}
	r.MoreTasks = max(doubts, leastFirmTasks-paired)
	r.Firm, r.MoreCost = r.MoreTasks == 0, float64(r.MoreTasks)*taskCost
	return r
}

func tasksToBeFirm(b belief, seen differences) int {
	allowed := max(math.Abs(b.mean+Margin), closeEnough) / zFirm
	return max(0, leastFirmTasks-seen.count, int(math.Ceil(seen.variance()*(1/(allowed*allowed)-1/b.variance))))
}
