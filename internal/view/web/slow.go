package web

import (
	"context"
	"net/http"
	"sync"
	"time"

	"effort/internal/measure/audit"
	"effort/internal/store"
	"effort/internal/view/report"
)

const (
	// A month's advice moves slowly, and an audit can take a core for 20 seconds.
	auditLasts = time.Hour
	// A trial reads every turn, so in a large store pages share one for a while.
	trialLasts = time.Minute
	// trialsKept is how many periods keep theirs.
	trialsKept = 8
)

// largeStore is a number of writes. Tests lower it.
var largeStore store.Cursor = 50_000

// slow is a value that no page waits for. It is worked out in the background, and kept.
type slow[T any] struct {
	mu     sync.Mutex
	latest outcome[T]
}

type outcome[T any] struct {
	Running bool
	// Ended is zero before the first run has, with a Result or an Err.
	Ended  time.Time
	Result *T
	Err    error
}

// get returns the last outcome at once, and starts another run if that is as old as an age.
func (s *slow[T]) get(d *Dashboard, age time.Duration, run func() (T, error)) outcome[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.latest.Running && d.Now().Sub(s.latest.Ended).Abs() >= age {
		s.latest.Running = true
		go func() {
			result, err := run()
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.latest = (outcome[T]{Ended: d.Now(), Err: err}); err == nil {
				s.latest.Result = &result
			}
			d.slowRuns.Add(1)
		}()
	}
	return s.latest
}

// audited is nil without an Audit.
func (d *Dashboard) audited(f frame, age time.Duration) *outcome[audit.Audit] {
	if d.Audit == nil {
		return nil
	}
	return new(d.audit.get(d, age, func() (audit.Audit, error) { return d.Audit(f.config) }))
}

func (d *Dashboard) auditAgain(_ *http.Request, f frame) (string, error) {
	d.audited(f, 0)
	return f.Link("./"), nil
}

// trial is nil while that of a large store is still being worked out.
func (d *Dashboard) trial(ctx context.Context, period string, in report.Input) (*report.Trial, error) {
	writes, err := d.Store.End(ctx)
	if err != nil {
		return nil, err
	}
	if writes <= largeStore {
		t, err := report.LoadTrial(ctx, in)
		return &t, err
	}
	kept, found := d.trials.Get(period)
	if !found {
		kept = &slow[report.Trial]{}
		d.trials.Add(period, kept)
	}
	latest := kept.get(d, trialLasts, func() (report.Trial, error) { return report.LoadTrial(context.WithoutCancel(ctx), in) })
	return latest.Result, latest.Err
}
