package ladder

import "effort/internal/router/level"

// Cell sums up the trials of one model on one task at one level.
type Cell struct {
	Passes, Failures      int
	PassCost, FailureCost float64
}

// Task holds one model's trials on one task, by level.
type Task struct {
	Name  string
	Cells map[level.Level]Cell
}

// Score is a chance of success and a cost in dollars, for one task or as a mean over tasks.
type Score struct{ Success, Cost float64 }

// Replay returns the exact expectation of a ladder over every way of drawing the task's trials. No trial is
// drawn twice. The check takes the share missed of failures for passes, which ends the run unsolved.
// Every rung must have a trial.
func (t Task) Replay(l Ladder, missed float64) Score { return t.replay(l, missed, Progress{}) }

func (t Task) replay(l Ladder, missed float64, p Progress) Score {
	rung, stop := l.Next(p)
	if stop != "" {
		return Score{Cost: p.Cost}
	}
	cell := t.Cells[rung]
	failuresLeft := cell.Failures
	for _, earlier := range l.Rungs[:p.Attempts] {
		if earlier == rung {
			failuresLeft--
		}
	}
	after := func(seen Result, cost float64) Score {
		return t.replay(l, missed, Progress{Attempts: p.Attempts + 1, Last: seen, Cost: p.Cost + cost})
	}

	var score Score
	var passChance float64
	if cell.Passes > 0 {
		passChance = float64(cell.Passes) / float64(cell.Passes+failuresLeft)
		score.add(passChance, Score{Success: 1, Cost: after(Passed, cell.PassCost/float64(cell.Passes)).Cost})
	}
	// A cell that has only failures goes on failing once they are used up.
	if passChance < 1 {
		cost := cell.FailureCost / float64(cell.Failures)
		score.add((1-passChance)*missed, after(Passed, cost))
		score.add((1-passChance)*(1-missed), after(Failed, cost))
	}
	return score
}

func (s *Score) add(weight float64, other Score) {
	s.Success += weight * other.Success
	s.Cost += weight * other.Cost
}

func replayAll(tasks []Task, rungs Rungs, missed float64) []Score {
	scores := make([]Score, len(tasks))
	for i, task := range tasks {
		scores[i] = task.Replay(Ladder{Rungs: rungs}, missed)
	}
	return scores
}

func mean(scores []Score) Score {
	var sum Score
	for _, score := range scores {
		sum.add(1, score)
	}
	n := float64(len(scores))
	return Score{sum.Success / n, sum.Cost / n}
}
