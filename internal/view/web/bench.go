package web

import (
	"errors"
	"slices"
	"time"

	"effort/internal/solve/bench/result"
	"effort/internal/solve/bench/verdict"
)

// bench is one project's benchmark.
type bench struct {
	Project string
	Ended   time.Time
	verdict.Report
}

// loadBenches returns those that last ran in the period, the latest first. An error leaves only its own project out.
func loadBenches(f frame) (benches []bench, failed error) {
	projects, failed := result.Projects(f.config.Paths.Data)
	for _, project := range projects {
		rows, err := result.Read(project.Dir)
		if failed = errors.Join(failed, err); len(rows) > 0 && !rows[len(rows)-1].Ended.Before(f.experimentsSince()) {
			benches = append(benches, bench{project.Name, rows[len(rows)-1].Ended, verdict.Of(rows)})
		}
	}
	slices.SortStableFunc(benches, func(a, b bench) int { return b.Ended.Compare(a.Ended) })
	return benches, failed
}
