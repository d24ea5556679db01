package web

import (
	"net/http"

	"golang.org/x/sync/errgroup"

	"effort/internal/config"
	"effort/internal/measure/audit"
	"effort/internal/measure/trial"
	"effort/internal/router/policy"
	"effort/internal/store"
	"effort/internal/view/report"
)

const (
	latestConversations = 5
	plottedCheckpoints  = 200
)

type overview struct {
	frame
	// Empty says that nothing was ever recorded.
	Empty bool
	// Mode and Goal are those of the period's latest turn, or else the defaults.
	Mode, DefaultMode policy.Mode
	Goal, DefaultGoal policy.Goal

	Estimate  report.Estimate
	Audit     *outcome[audit.Audit]
	Work      report.Work
	Calendar  calendar
	Divisions []division
	Limits    []report.AccountLimit

	Conversations []listed
	Matches       int

	// Trial is nil while it is being worked out. So the answer is not known yet, as its verdict would replace the estimate.
	Trial       *report.Trial
	Intervals   []interval
	Benches     []bench
	BenchErr    error
	Checkpoints checkpoints
}

func (d *Dashboard) overview(r *http.Request, f frame) (any, error) {
	f.Title = "Overview"
	page := overview{frame: f, DefaultMode: config.Mode.Get(f.config), DefaultGoal: config.Goal.Get(f.config), Audit: d.audited(f, auditLasts)}
	in := report.Input{Config: f.config, Store: d.Store, Since: f.since, TrialSince: f.experimentsSince(), Now: f.Now}

	parts, ctx := errgroup.WithContext(r.Context())
	parts.Go(func() (err error) {
		page.Work, err = report.LoadWork(ctx, in)
		return err
	})
	parts.Go(func() (err error) {
		page.Trial, err = d.trial(ctx, f.Chosen, in)
		return err
	})
	parts.Go(func() error {
		records, err := d.Store.Checkpoints(ctx, in.Since, plottedCheckpoints)
		page.Checkpoints = plotCheckpoints(records, f.Now)
		return err
	})
	parts.Go(func() error {
		found, matches, err := d.Store.Search(ctx, store.Search{Since: in.Since, Limit: latestConversations})
		page.Conversations, page.Matches = f.list(found, false), matches
		return err
	})
	parts.Go(func() (err error) {
		page.Benches, page.BenchErr = loadBenches(f)
		page.Limits, err = report.Limits(ctx, d.Store, f.Now)
		return err
	})
	err := parts.Wait()
	if err == nil && page.Trial != nil {
		page.Intervals = plotIntervals(*page.Trial)
		page.Estimate, err = report.LoadEstimate(r.Context(), in, page.Work, *page.Trial)
	}
	if err == nil && page.Work.Period.Requests == 0 {
		var ever store.Totals
		ever, err = d.Store.Totals(r.Context(), store.Filter{})
		page.Empty = ever.Requests == 0
	}
	if err != nil {
		return nil, err
	}

	page.Mode, page.Goal = page.DefaultMode, page.DefaultGoal
	if len(page.Conversations) > 0 && page.Conversations[0].Last != nil {
		page.Mode, page.Goal = page.Conversations[0].Last.Mode, page.Conversations[0].Last.Goal
	}
	// A user who has just switched to enforce mode must not be told to start.
	if page.DefaultMode != policy.Enforce {
		page.Estimate.Mode = page.Mode
	}
	page.Calendar = newCalendar(page.Work.Hours, f)
	if !page.Empty {
		page.Divisions = f.divideSpend(page.Work)
	} else if page.Audit != nil && page.Audit.Result != nil {
		page.Divisions = divideAudit(page.Audit.Result)
	}
	return page, nil
}

// Cut says that the period leaves older parts of a trial or a benchmark out.
func (o overview) Cut() bool { return !o.experimentsSince().IsZero() }

// RaisingCosts says that the answer is a higher bill, or may be, and that the goal save would help.
func (o overview) RaisingCosts() bool {
	costsMore := o.Estimate.USD != nil && o.Estimate.USD.Low < 0 || o.Trial.Result != nil && o.Trial.Verdict == trial.CostsMore
	return costsMore && o.Work.Totals.Raised > 0 && o.Goal != policy.Save && o.DefaultGoal != policy.Save
}
