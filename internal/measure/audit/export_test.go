package audit

import (
	"context"

	"effort/internal/measure/advice"
)

var ProjectOf = projectOf

// Counted reads the files, and returns a function that finishes the audit on a changed copy of their history.
// The requests stay on their logged models unless the change moves them.
func Counted(ctx context.Context, in Input) (func(change func(client string, loop []advice.Request), judge bool) (Audit, error), error) {
	r := newRun(in)
	err := r.count(ctx)
	logged := make([][]advice.Request, len(r.history))
	for i, loop := range r.history {
		logged[i] = loop.Requests
	}
	return func(change func(string, []advice.Request), judge bool) (Audit, error) {
		for i, loop := range r.history {
			loop.Requests, loop.Weight = append([]advice.Request{}, logged[i]...), 0
			change(loop.Client, loop.Requests)
		}
		if judge {
			if err := r.judge(ctx); err != nil {
				return Audit{}, err
			}
		}
		return r.finish(), nil
	}, err
}
