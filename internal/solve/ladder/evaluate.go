package ladder

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"effort/internal/router/level"
)

// Study says what to replay.
type Study struct {
	// Rungs are scored on every task. Without them, rungs are chosen on one half and scored on the other.
	Rungs Rungs
	// Missed lists shares of failures that the check lets through. A perfect check is always replayed.
	Missed []float64
}

// Evaluation is a ladder's replay on one model, beside the fixed levels.
type Evaluation struct {
	Model string `json:"model"`
	Rungs Rungs  `json:"rungs"`
	// ChosenOn is zero for rungs that were given.
	ChosenOn int `json:"chosen_on_tasks"`
	ScoredOn int `json:"scored_on_tasks"`
	// Incomplete counts the tasks that were left out for lack of a trial at one of the model's levels.
	Incomplete int   `json:"incomplete_tasks"`
	Rows       []Row `json:"rows"`
}

// Row is one way to spend attempts, under one check.
type Row struct {
	Rungs   Rungs    `json:"rungs"`
	Missed  float64  `json:"missed"`
	Success Estimate `json:"success"`
	Cost    Estimate `json:"cost"`
	// Versus is nil on the ladder's own rows.
	Versus *Versus `json:"ladder_versus,omitempty"`
}

// Versus compares the ladder with a fixed level on the same tasks, under the same check.
type Versus struct {
	SuccessGain Estimate `json:"success_gain"`
	CostRatio   Estimate `json:"cost_ratio"`
}

// Evaluate replays one model's tasks. Only those with a trial at each of the model's levels count.
func (s Study) Evaluate(model string, tasks []Task) (Evaluation, error) {
	levels := levelsOf(tasks)
	for _, rung := range s.Rungs {
		if !slices.Contains(levels, rung) {
			return Evaluation{}, fmt.Errorf("%s has no trials at %s", model, rung)
		}
	}
	given := len(tasks)
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t Task) bool { return len(t.Cells) < len(levels) })
	result := Evaluation{Model: model, Rungs: s.Rungs, Incomplete: given - len(tasks)}
	if len(tasks) == 0 {
		return Evaluation{}, fmt.Errorf("%s has no task with a trial at each of %s", model, Rungs(levels))
	}
	if s.Rungs == nil {
		var choosing []Task
		choosing, tasks = split(tasks)
		if len(levels) < 2 || len(choosing) == 0 {
			return Evaluation{}, fmt.Errorf("%s has too few levels or tasks to choose a ladder from", model)
		}
		result.Rungs, result.ChosenOn = choose(choosing, levels), len(choosing)
	}
	if result.ScoredOn = len(tasks); len(tasks) == 0 {
		return Evaluation{}, fmt.Errorf("%s has no task left to score", model)
	}

	for _, missed := range slices.Compact(slices.Sorted(slices.Values(append([]float64{0}, s.Missed...)))) {
		ours := replayAll(tasks, result.Rungs, missed)
		result.Rows = append(result.Rows, newRow(result.Rungs, missed, ours))
		for _, tries := range slices.Compact([]int{1, len(result.Rungs)}) {
			if tries == 1 && missed > 0 {
				// One try never consults the check.
				continue
			}
			for _, fixed := range levels {
				rungs := slices.Repeat(Rungs{fixed}, tries)
				theirs := replayAll(tasks, rungs, missed)
				row := newRow(rungs, missed, theirs)
				row.Versus = compare(ours, theirs)
				result.Rows = append(result.Rows, row)
			}
		}
	}
	return result, nil
}

func newRow(rungs Rungs, missed float64, scores []Score) Row {
	return Row{
		Rungs:   rungs,
		Missed:  missed,
		Success: estimate(scores, scores, func(s, _ Score) float64 { return s.Success }),
		Cost:    estimate(scores, scores, func(s, _ Score) float64 { return s.Cost }),
	}
}

func compare(ours, theirs []Score) *Versus {
	// Keeps the ratio finite for trials that cost nothing.
	const leastCost = 1e-9
	return &Versus{
		SuccessGain: estimate(ours, theirs, func(a, b Score) float64 { return a.Success - b.Success }),
		CostRatio:   estimate(ours, theirs, func(a, b Score) float64 { return a.Cost / max(b.Cost, leastCost) }),
	}
}

func levelsOf(tasks []Task) []level.Level {
	seen := map[level.Level]Cell{}
	for _, task := range tasks {
		maps.Copy(seen, task.Cells)
	}
	return slices.Sorted(maps.Keys(seen))
}

// split goes by the parity of a hash of the name alone, so a task is in the same half for every model.
func split(tasks []Task) (choosing, scoring []Task) {
	for _, task := range tasks {
		if sha256.Sum256([]byte(task.Name))[0]%2 == 0 {
			choosing = append(choosing, task)
		} else {
			scoring = append(scoring, task)
		}
	}
	return choosing, scoring
}

// choose returns the cheapest two rising rungs that solve as much as the best level does in one try.
func choose(tasks []Task, levels []level.Level) Rungs {
	// Rounding must not disqualify a ladder that ends on the best level: it cannot solve less.
	const rounding = 1e-9
	var target float64
	for _, fixed := range levels {
		target = max(target, mean(replayAll(tasks, Rungs{fixed}, 0)).Success-rounding)
	}
	var best Rungs
	var cheapest float64
	for i, first := range levels {
		for _, second := range levels[i+1:] {
			rungs := Rungs{first, second}
			if score := mean(replayAll(tasks, rungs, 0)); score.Success >= target && (best == nil || score.Cost < cheapest) {
				best, cheapest = rungs, score.Cost
			}
		}
	}
	return best
}
