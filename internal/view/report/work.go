package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"effort/internal/router/level"
	"effort/internal/store"
	"effort/internal/store/row"
)

// weeksBefore is how many weeks a period is set against.
const weeksBefore = 4

// Mix counts turns by the level of their first request.
type Mix map[level.Level]int

// Total counts the turns.
func (m Mix) Total() int { return sum(m) }

func sum[K comparable](counts map[K]int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

// Period sums the requests from Start until the next period.
type Period struct {
	Start time.Time
	store.Sums
	// Sent and Wanted count turns, and Spend has the dollars of requests by the level sent.
	Sent, Wanted Mix
	Spend        map[level.Level]float64
}

// NewPeriod returns one with no requests.
func NewPeriod(start time.Time) *Period {
	return &Period{Start: start, Sent: Mix{}, Wanted: Mix{}, Spend: map[level.Level]float64{}}
}

// Include adds an hour's requests.
func (s *Period) Include(hour store.Hour) {
	s.Add(hour.Sums)
	s.Spend[hour.Sent] += hour.Cost
	if hour.Turns > 0 {
		s.Sent[hour.Sent] += hour.Turns
		s.Wanted[hour.Wanted] += hour.Turns
	}
}

// Hold sums the requests that did not get their wanted level, for one reason.
type Hold struct {
	Reason   string `json:"reason"`
	Requests int    `json:"requests"`
	// MeanPrice is the estimated dollars that the change would have cost at one of them.
	MeanPrice float64 `json:"mean_price,omitempty"`
}

// Work is what happened in a period.
type Work struct {
	Period *Period
	Hours  []store.Hour
	Spend  []row.Spend
	// Before has the earlier weeks, the nearest first.
	Before []*Period
	Totals store.Totals
	// Holds has the commonest first. Paid is the estimated dollars of the changes that rewrote a cache.
	Holds []Hold
	Paid  float64
}

// LoadWork reads a period from the store's sums.
func LoadWork(ctx context.Context, in Input) (w Work, err error) {
	reads, ctx := errgroup.WithContext(ctx)
	reads.Go(func() (err error) {
		w.Spend, err = in.Store.Spend(ctx, in.Since)
		return err
	})
	reads.Go(func() (err error) {
		w.Hours, err = in.Store.Hours(ctx, in.Since)
		return err
	})
	reads.Go(func() (err error) {
		w.Totals, err = in.Store.Totals(ctx, store.Filter{Since: in.Since})
		return err
	})
	reads.Go(func() (err error) {
		w.Before, err = loadWeeksBefore(ctx, in)
		return err
	})
	if err := reads.Wait(); err != nil {
		return w, err
	}
	w.Period = NewPeriod(in.Since)
	held := map[string]store.Sums{}
	for _, hour := range w.Hours {
		w.Period.Include(hour)
		sums := held[hour.Held]
		sums.Add(hour.Sums)
		held[hour.Held] = sums
	}
	w.Paid, w.Holds = held[""].ShiftPrice, []Hold{}
	delete(held, "")
	for _, reason := range slices.Sorted(maps.Keys(held)) {
		w.Holds = append(w.Holds, Hold{reason, held[reason].Requests, held[reason].ShiftPrice / float64(held[reason].Requests)})
	}
	slices.SortStableFunc(w.Holds, func(a, b Hold) int { return cmp.Compare(b.Requests, a.Requests) })
	return w, nil
}

// loadWeeksBefore ends at the last whole hour before the period, so that no request counts in both.
func loadWeeksBefore(ctx context.Context, in Input) (weeks []*Period, err error) {
	if in.Since.IsZero() {
		return nil, nil
	}
	const week = 7 * day
	end := in.Since.Truncate(time.Hour)
	for i := range weeksBefore {
		weeks = append(weeks, NewPeriod(end.Add(-time.Duration(i+1)*week)))
	}
	hours, err := in.Store.Hours(ctx, weeks[weeksBefore-1].Start)
	for _, hour := range hours {
		if hour.Start.Before(end) {
			weeks[(end.Sub(hour.Start)-1)/week].Include(hour)
		}
	}
	return slices.DeleteFunc(weeks, func(s *Period) bool { return s.Turns == 0 }), err
}
