package web

import (
	"cmp"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"effort/internal/config"
	"effort/internal/router/policy"
	"effort/internal/view/report"
)

const (
	listedConversations = 12
	plottedCheckpoints  = 200
	allTime             = "all"
)

type period struct{ Since, Name string }

var periods = []period{{"7d", "7 days"}, {"30d", "30 days"}, {"90d", "90 days"}, {allTime, "All time"}}

type overview struct {
	Now     time.Time
	Mode    policy.Mode
	Periods []period
	Since   string
	// Empty says that nothing was ever recorded.
	Empty bool

	report.Work
	Calendar      calendar
	Trial         report.Trial
	Intervals     []interval
	Checkpoints   checkpoints
	Conversations []report.Conversation
}

func (d *Dashboard) overview(r *http.Request) (any, *problem) {
	page := overview{Now: d.Now(), Mode: config.Mode.Get(d.Config), Periods: periods, Since: cmp.Or(r.FormValue("since"), "30d")}
	in := report.Input{Config: d.Config, Store: d.Store, Now: page.Now}
	if page.Since != allTime {
		var err error
		if in.Since, err = report.ParseSince(page.Since, page.Now); err != nil {
			return nil, &problem{http.StatusBadRequest, err}
		}
	}

	parts, ctx := errgroup.WithContext(r.Context())
	parts.Go(func() (err error) {
		page.Work, err = report.LoadWork(ctx, in)
		return err
	})
	parts.Go(func() (err error) {
		page.Trial, err = report.LoadTrial(ctx, in)
		return err
	})
	parts.Go(func() error {
		records, err := d.Store.Checkpoints(ctx, in.Since, plottedCheckpoints)
		page.Checkpoints = plotCheckpoints(records, page.Now)
		return err
	})
	parts.Go(func() error {
		all, err := report.LoadConversations(ctx, d.Store, page.Now)
		if err == nil {
			page.Conversations, err = all.Recent(ctx, listedConversations)
		}
		return err
	})
	if err := parts.Wait(); err != nil {
		return nil, &problem{http.StatusInternalServerError, err}
	}
	page.Empty = page.Period.Requests == 0 && len(page.Conversations) == 0 && page.Trial.Result == nil
	page.Calendar, page.Intervals = newCalendar(page.Hours, in.Since, page.Now), plotIntervals(page.Trial)
	return page, nil
}
