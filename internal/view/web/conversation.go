package web

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/store"
	"effort/internal/view/report"
)

// shownRequests bounds a conversation's page.
const shownRequests = 1000

type conversation struct {
	report.Conversation
	Now time.Time
	// Cut says that there may be earlier requests.
	Cut         bool
	Requests    int
	Cost        float64
	Timeline    timeline
	Rows        []row
	Checkpoints checkpoints
}

// row is a request, and the steps after it that went just the same.
type row struct {
	record.Record
	Repeats int
	Dollars float64
}

// timeline draws the main loop's requests, left to right.
type timeline struct {
	Rows  []tick
	Steps []timelineStep
}

type timelineStep struct {
	Left, X, Right, Sent, Wanted coordinate
	// From is the level of the step before.
	From             coordinate
	StartsTurn, Miss bool
}

func (d *Dashboard) conversation(r *http.Request) (any, *problem) {
	page := conversation{Now: d.Now()}
	all, err := report.LoadConversations(r.Context(), d.Store, page.Now)
	if err != nil {
		return nil, &problem{http.StatusInternalServerError, err}
	}
	if page.Conversation, err = all.Find(r.Context(), r.FormValue("id")); err != nil {
		return nil, &problem{http.StatusNotFound, err}
	}
	var records []record.Record
	for rec, err := range d.Store.Records(r.Context(), store.Filter{Conversation: page.ID, Last: shownRequests}) {
		if err != nil {
			return nil, &problem{http.StatusInternalServerError, err}
		}
		records = append(records, rec)
		page.add(rec)
	}
	page.Cut, page.Checkpoints = len(records) == shownRequests, plotCheckpoints(records, page.Now)
	page.Timeline = plotTimeline(slices.DeleteFunc(records, func(rec record.Record) bool { return rec.Loop != step.Main }))
	return page, nil
}

func (c *conversation) add(rec record.Record) {
	if len(c.Rows) == 0 || !repeats(rec, c.Rows[len(c.Rows)-1].Record) {
		c.Rows = append(c.Rows, row{Record: rec, Repeats: -1})
	}
	last, cost := &c.Rows[len(c.Rows)-1], *cmp.Or(rec.Cost, new(0.0))
	last.Repeats++
	last.Dollars += cost
	c.Requests++
	c.Cost += cost
}

func repeats(rec, before record.Record) bool {
	gist := func(r record.Record) [9]any {
		return [...]any{r.Kind, r.Agent, r.Loop, r.Wanted, r.Sent, r.Reason, r.Delivery, r.Cache, r.Status}
	}
	return rec.Kind == step.Continuation && rec.Prompt == "" && gist(rec) == gist(before)
}

func plotTimeline(records []record.Record) (chart timeline) {
	levels := []level.Level{level.Low, level.Medium, level.High}
	for _, rec := range records {
		levels = append(levels, rec.Sent, rec.Wanted)
	}
	slices.Sort(levels)
	levels = slices.Compact(levels)
	height := func(l level.Level) coordinate {
		return 1 - (coordinate(slices.Index(levels, l))+0.5)/coordinate(len(levels))
	}
	for _, l := range levels {
		chart.Rows = append(chart.Rows, tick{height(l), cmp.Or(l.String(), "no level")})
	}
	for i, rec := range records {
		slot := 1 / coordinate(len(records))
		chart.Steps = append(chart.Steps, timelineStep{
			Left: coordinate(i) * slot, X: (coordinate(i) + 0.5) * slot, Right: coordinate(i+1) * slot,
			Sent: height(rec.Sent), Wanted: height(rec.Wanted), From: height(records[max(0, i-1)].Sent),
			StartsTurn: rec.StartsTurn(), Miss: rec.Cache == shift.CacheMiss,
		})
	}
	return chart
}
