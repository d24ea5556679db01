package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"effort/internal/correction"
	"effort/internal/router/record"
	"effort/internal/router/step"
	"effort/internal/store"
	"effort/internal/view/report"
)

// A page opens with the latest turns, and has room for as many again to arrive.
const (
	latestTurns  = 30
	turnsPerPage = 2 * latestTurns
)

type conversation struct {
	frame
	Conversation report.Conversation
	Summary      store.Summary
	Turns        []turn
	Chart        bars
	// Earlier and Later lead to the turns that are not on this page.
	Earlier, Later string
}

func (d *Dashboard) conversation(r *http.Request, f frame) (any, error) {
	ctx := r.Context()
	c, err := d.find(ctx, f, f.query.Get("id"))
	if err != nil {
		return nil, err
	}
	f.Title = "Conversation " + c.Short
	page := conversation{frame: f, Conversation: c}
	if page.Summary, err = d.Store.Summarize(ctx, c.Conversation); err != nil {
		return nil, err
	}
	starts, err := d.Store.TurnStarts(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	from, until := page.choose(starts, f.query.Get("turn"))
	requests, err := d.requestsByTurn(ctx, store.Filter{Conversation: c.ID, From: from}, until)
	if err != nil {
		return nil, err
	}
	corrections, err := correction.List(ctx, d.Store)
	if err != nil {
		return nil, err
	}
	for i, records := range requests {
		page.Turns = append(page.Turns, newTurn(c, records, corrections, until == "" && i == len(requests)-1))
	}
	page.Chart = plotTurns(page.Turns)
	return page, nil
}

func (d *Dashboard) find(ctx context.Context, f frame, id string) (report.Conversation, error) {
	all, err := report.LoadConversations(ctx, d.Store, f.Now)
	if err != nil {
		return report.Conversation{}, err
	}
	c, err := all.Find(ctx, id)
	if err == nil || isStoreError(err) {
		return c, err
	}
	// Find's own advice is for a terminal.
	return c, problem{http.StatusNotFound, fmt.Errorf("no single conversation has the id %.80q: look for it under Conversations", id)}
}

// choose picks the page's turns, so that the wanted request is among them. It returns the first request on the page
// and the first after it, or nothing where the page reaches an end of the conversation.
func (c *conversation) choose(starts []string, wanted string) (from, until string) {
	first := max(0, len(starts)-latestTurns)
	if wanted != "" {
		// A search can find a request inside a turn, and IDs are in the order of time.
		at := slices.Index(starts, wanted)
		if at < 0 {
			at, _ = slices.BinarySearch(starts, wanted)
			at = max(0, at-1)
		}
		first = min(first, at)
	}
	if len(starts) > 0 {
		// New turns must not push the one that is being read off the page.
		c.Source = c.With("turn", starts[first])
	}
	if first > 0 {
		from, c.Earlier = starts[first], c.With("turn", starts[max(0, first-turnsPerPage)])
	}
	if end := first + turnsPerPage; end < len(starts) {
		until, c.Later = starts[end], c.turnLink(c.Conversation.ID, starts[end])
	}
	return from, until
}

// requestsByTurn gives what came before the main loop's first request to the first turn.
func (d *Dashboard) requestsByTurn(ctx context.Context, filter store.Filter, until string) (turns [][]record.Record, _ error) {
	begun := false
	for rec, err := range d.Store.Records(ctx, filter) {
		if err != nil || rec.ID == until {
			return turns, err
		}
		if len(turns) == 0 || begun && rec.StartsTurn() {
			turns = append(turns, nil)
		}
		turns[len(turns)-1], begun = append(turns[len(turns)-1], rec), begun || rec.Loop == step.Main
	}
	return turns, nil
}

// plotTurns draws nothing for a few turns, which the eye compares well enough.
func plotTurns(turns []turn) (chart bars) {
	const fewest, leastSlots, labels = 4, 12, 6
	var top float64
	for _, t := range turns {
		top = max(top, t.Cost)
	}
	if len(turns) < fewest || top == 0 {
		return chart
	}
	chart.Label = "The cost of each turn, by the level that it started at. The turns below have the figures."
	chart.Rows, top = axis(max(top, 0.02), 2, roundDollars)
	slot, every := 1/coordinate(max(len(turns), leastSlots)), (len(turns)+labels-1)/labels
	for i, t := range turns {
		height := coordinate(t.Cost / top)
		chart.Levels = append(chart.Levels, t.First.Sent)
		chart.Blocks = append(chart.Blocks, block{
			(coordinate(i) + (1-barFill)/2) * slot, 1 - height, barFill * slot, height,
			t.First.Sent, cmp.Or(t.Name(), "Requests") + ": " + cost(t.Cost, t.Unpriced), "#turn-" + t.First.ID,
		})
		if i%every == 0 {
			chart.Columns = append(chart.Columns, tick{(coordinate(i) + 0.5) * slot, t.Number()})
		}
	}
	slices.Sort(chart.Levels)
	chart.Levels = slices.Compact(chart.Levels)
	return chart
}
