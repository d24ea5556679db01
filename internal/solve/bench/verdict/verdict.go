// Package verdict compares the settings of a benchmark and recommends one. It is pure: rows in, a report out.
// docs/figures.md gives the method.
package verdict

import (
	"cmp"
	"maps"
	"slices"

	"effort/internal/catalog"
	"effort/internal/solve/bench/result"
	"effort/internal/solve/ladder"
)

// Caveat goes with every report.
const Caveat = "Passing tests is not all of quality: a lower level can pass them with a change that you would not merge. Read a few of its changes."

// Report has one comparison for each client and model, since runs on different ones cannot be paired.
type Report struct {
	Comparisons []Comparison `json:"comparisons"`
	Caveat      string       `json:"caveat"`
}

// Comparison is what the runs of one client and model show.
type Comparison struct {
	Client string `json:"client"`
	Model  string `json:"model"`
	Tasks  int    `json:"tasks"`
	// Settings opens with the baseline: the usual level if it ran, else the highest single level, else the dearest ladder.
	Settings       []Setting      `json:"settings"`
	Check          Check          `json:"check"`
	Recommendation Recommendation `json:"recommendation"`
}

// Setting is how one level or ladder did.
type Setting struct {
	Rungs  ladder.Rungs `json:"setting"`
	Tasks  int          `json:"tasks"`
	Solved int          `json:"solved"`
	// Success is a share of the tasks. Cost and Seconds are means for a task.
	Success ladder.Estimate `json:"success"`
	Cost    float64         `json:"cost"`
	Seconds float64         `json:"seconds"`
	// UpperBound counts the tasks on which a ladder climbed by all the tests, and so looks its best.
	UpperBound int `json:"upper_bound_tasks"`
	// Versus is nil on the baseline, and on a setting that shares no task with it.
	Versus *Versus `json:"versus_baseline"`

	rows map[string]*result.Row
}

// Versus compares a setting with the baseline, on the tasks that both ran.
type Versus struct {
	Tasks int `json:"tasks"`
	// Success is the difference in the share solved, and Cost and Time are ratios. They rest on the runs alone.
	// A ratio is nil where either side is zero.
	Success ladder.Estimate `json:"success_difference"`
	Cost    *Ratio          `json:"cost_ratio"`
	Time    *Ratio          `json:"time_ratio"`
	// Expected is the difference in success once the public curves are weighed in, and Risk the chance that the
	// true one is a loss of more than Margin.
	Expected float64 `json:"expected_success_difference"`
	Risk     float64 `json:"risk_of_loss"`

	// risky says that Risk is too high to recommend, and moreTasks how many it would take to be firm about it.
	risky     bool
	moreTasks int
}

// Of reports on the rows. Where a task ran twice at one setting, the later row counts.
func Of(rows []result.Row) Report {
	type agent struct{ client, model string }
	byAgent := map[agent][]result.Row{}
	for _, row := range rows {
		if key := (agent{row.Client, row.Model}); len(row.Setting) > 0 {
			byAgent[key] = append(byAgent[key], row)
		}
	}
	report := Report{Comparisons: []Comparison{}, Caveat: Caveat}
	for key, rows := range byAgent {
		report.Comparisons = append(report.Comparisons, compare(rows, newPrior(key.model, catalog.AllCurves())))
	}
	slices.SortFunc(report.Comparisons, func(a, b Comparison) int {
		return cmp.Or(cmp.Compare(a.Client, b.Client), cmp.Compare(a.Model, b.Model))
	})
	return report
}

// compare takes the rows of one client and model.
func compare(rows []result.Row, public prior) Comparison {
	latest := rows[len(rows)-1]
	c := Comparison{Client: latest.Client, Model: latest.Model}
	// tasks holds each one's latest inputs. A run with an older prompt or check is no match for those with these.
	tasks := map[string]string{}
	for _, row := range rows {
		tasks[row.Task] = row.Inputs
	}
	for i, row := range rows {
		if row.Inputs != tasks[row.Task] {
			continue
		}
		at := slices.IndexFunc(c.Settings, func(s Setting) bool { return slices.Equal(s.Rungs, row.Setting) })
		if at < 0 {
			at, c.Settings = len(c.Settings), append(c.Settings, Setting{Rungs: row.Setting, rows: map[string]*result.Row{}})
		}
		c.Settings[at].rows[row.Task] = &rows[i]
	}
	names := slices.Sorted(maps.Keys(tasks))
	for i := range c.Settings {
		c.Settings[i].sum(names, &c.Check)
	}
	c.Tasks = len(names)
	putBaselineFirst(c.Settings, ladder.Rungs{latest.Usual})
	for i := range c.Settings[1:] {
		c.Settings[i+1].pair(c.Settings[0], names, public, c.Check.missRate())
	}
	c.Recommendation = recommend(c.Settings)
	c.Check.MissesTooMuch = c.Check.missesTooMuch(c.Recommendation.Rungs)
	return c
}

// sum goes through the tasks in order, so that the same rows give the same figures to the last digit.
func (s *Setting) sum(tasks []string, check *Check) {
	s.Tasks = len(s.rows)
	for _, task := range tasks {
		row, ran := s.rows[task]
		if !ran {
			continue
		}
		check.add(row)
		s.Cost, s.Seconds = s.Cost+row.Cost, s.Seconds+row.Seconds
		if row.PassedAll {
			s.Solved++
		}
		if row.UpperBound && len(s.Rungs) > 1 {
			s.UpperBound++
		}
	}
	s.Success, s.Cost, s.Seconds = share(s.Solved, s.Tasks), s.Cost/float64(s.Tasks), s.Seconds/float64(s.Tasks)
}

func putBaselineFirst(settings []Setting, usual ladder.Rungs) {
	slices.SortFunc(settings, func(a, b Setting) int { return slices.Compare(a.Rungs, b.Rungs) })
	at := slices.IndexFunc(settings, func(s Setting) bool { return slices.Equal(s.Rungs, usual) })
	if at < 0 {
		at = 0
		for i, s := range settings {
			if len(s.Rungs) == 1 || len(settings[at].Rungs) > 1 && s.Cost > settings[at].Cost {
				at = i
			}
		}
	}
	baseline := settings[at]
	copy(settings[1:], settings[:at])
	settings[0] = baseline
}

func (s *Setting) pair(baseline Setting, tasks []string, public prior, missRate float64) {
	var won, lost int
	var costs, times []pair
	var seen differences
	for _, task := range tasks {
		ours, ran := s.rows[task]
		theirs, ranToo := baseline.rows[task]
		if !ran || !ranToo {
			continue
		}
		costs, times = append(costs, pair{ours.Cost, theirs.Cost}), append(times, pair{ours.Seconds, theirs.Seconds})
		seen.add(credit(ours, missRate) - credit(theirs, missRate))
		if ours.PassedAll && !theirs.PassedAll {
			won++
		} else if theirs.PassedAll && !ours.PassedAll {
			lost++
		}
	}
	if seen.count == 0 {
		return
	}
	after := public.difference(s.Rungs, baseline.Rungs, missRate).given(seen)
	s.Versus = &Versus{
		Tasks: seen.count, Success: pairedDifference(won, lost, seen.count), Cost: ratio(costs), Time: ratio(times),
		Expected: after.mean, Risk: after.chanceBelow(-Margin), moreTasks: tasksToBeFirm(after, seen),
	}
	guess := public.borrowed || len(s.Rungs) > 1
	s.Versus.risky = s.Versus.Risk > mostRisk || guess && s.Versus.Risk > mostRiskOnAGuess
}
