package report

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"effort/internal/store"
)

// Money shows dollars to the cent, and smaller sums more closely.
func Money(amount float64) string {
	cents := int(amount*100 + 0.5)
	if amount > 1e-9 && amount < 0.1 {
		return dollars(amount)
	}
	return fmt.Sprintf("$%s.%02d", number(cents/100), cents%100)
}

// Percent shows a part of a whole, and never rounds a part that is there to nothing.
func Percent(part, whole int) string {
	share := 100 * float64(part) / float64(max(1, whole))
	switch {
	case part > 0 && share < 0.1:
		return "under 0.1%"
	case part > 0 && share < 10:
		return fmt.Sprintf("%.1f%%", share)
	default:
		return fmt.Sprintf("%.0f%%", share)
	}
}

func periodTopic(ctx context.Context, in Input) (any, []Line, error) {
	period, totals := in.work.Period, in.work.Totals
	data := struct {
		Since    time.Time `json:"since,omitzero"`
		Cost     float64   `json:"cost"`
		Unpriced int       `json:"unpriced_requests"`
		store.Totals
	}{in.Since, period.Cost, period.Unpriced, totals}
	if period.Requests == 0 {
		all, err := in.Store.Totals(ctx, store.Filter{})
		if all.Requests > 0 {
			return data, labelled("Period", "No requests fall in it. Try an earlier --since."), err
		}
		return data, labelled("Period", NothingYet), err
	}
	scope := "all time"
	if !in.Since.IsZero() {
		scope = "the last " + span(in.Now.Sub(in.Since))
	}
	moved := fmt.Sprintf("%s ran below your own level, and %s above it", count(totals.Lowered, "turn"), number(totals.Raised))
	if totals.WantedLower+totals.WantedHigher > 0 {
		moved += fmt.Sprintf("; in shadow mode, %s more would have run below and %s above", number(totals.WantedLower), number(totals.WantedHigher))
	}
	return data, labelled("Period",
		fmt.Sprintf("%s: %s, %s", scope, count(period.Turns, "turn"), count(period.Requests, "request")),
		"an estimated "+Money(period.Cost)+" at list prices"+unlessZero(period.Unpriced, ", leaving out %s of those requests, for which effort has no price"),
		moved,
	), nil
}

// String gives each level's share, lowest level first.
func (m Mix) String() string {
	var parts []string
	for _, l := range slices.Sorted(maps.Keys(m)) {
		parts = append(parts, levelName(l)+" "+Percent(m[l], m.Total()))
	}
	return strings.Join(parts, ", ")
}

func levelsTopic(_ context.Context, in Input) (any, []Line, error) {
	type week struct {
		Start time.Time `json:"start"`
		Sent  Mix       `json:"sent"`
		Cost  float64   `json:"cost"`
	}
	period, weeks := in.work.Period, []week{}
	var texts []string
	if period.Turns > 0 {
		texts = append(texts, "turns ran at:    "+period.Sent.String())
	}
	if !maps.Equal(period.Sent, period.Wanted) {
		texts = append(texts, "effort picked:   "+period.Wanted.String())
	}
	for _, before := range in.work.Before {
		weeks = append(weeks, week{before.Start, before.Sent, before.Cost})
		texts = append(texts, fmt.Sprintf("week of %s:  %s (%s, %s)",
			before.Start.In(in.Now.Location()).Format("Jan 02"), before.Sent, count(before.Turns, "turn"), Money(before.Cost)))
	}
	return map[string]any{"sent": period.Sent, "wanted": period.Wanted, "weeks_before": weeks}, labelled("Levels", texts...), nil
}

// CacheLines says whether changes of level lost the cache more often than other requests did.
func (w Work) CacheLines() []string {
	phrase := func(when string, c store.CacheSums) string {
		return fmt.Sprintf("%s: lost in %s of %s (%s)", when, number(c.Misses), count(c.Hits+c.Misses, "request"), Percent(c.Misses, c.Hits+c.Misses)) +
			unlessZero(c.Recached, ", so %s tokens were paid for again")
	}
	changed, other := w.Period.AfterChange, w.Period.Other
	var lines []string
	if changed.Hits+changed.Misses > 0 {
		lines = append(lines, phrase("after a change of level", changed))
	}
	if other.Hits+other.Misses > 0 {
		lines = append(lines, phrase("with no change of level", other))
	}
	if changed.Misses+other.Misses == 0 {
		lines = []string{"never lost"}
	}
	if w.Paid > 1e-9 {
		if changed.Misses+other.Misses == 0 {
			lines[0] += " by accident"
		}
		lines = append(lines, "giving it up on purpose, to change level, was expected to cost "+Money(w.Paid))
	}
	return lines
}

func cacheTopic(_ context.Context, in Input) (any, []Line, error) {
	period := in.work.Period
	data := map[string]any{"after_change": period.AfterChange, "other": period.Other, "paid_changes_price": in.work.Paid}
	return data, in.work.unlessIdle("Cache", in.work.CacheLines()), nil
}

// HeldLines says why wanted levels were not delivered.
func (w Work) HeldLines() (lines []string) {
	for _, hold := range w.Holds {
		text := count(hold.Requests, "request") + " did not get the picked level: " + hold.Reason
		if hold.MeanPrice > 1e-9 {
			text += " (a change would have cost about " + Money(hold.MeanPrice) + ")"
		}
		lines = append(lines, text)
	}
	return lines
}

func heldTopic(_ context.Context, in Input) (any, []Line, error) {
	return in.work.Holds, labelled("Held back", in.work.HeldLines()...), nil
}

// ClassifierLines says what deciding cost.
func (w Work) ClassifierLines() []string {
	period := w.Period
	if period.ClassifierCalls == 0 {
		return nil
	}
	cost := "no charge recorded"
	if period.ClassifierCost > 1e-9 {
		cost = "an estimated " + Money(period.ClassifierCost) + " on top of the models' bill"
	}
	return []string{fmt.Sprintf("effort was asked %s for a level: %.0f ms each, and %s",
		count(period.ClassifierCalls, "time"), period.ClassifyMS/float64(period.ClassifierCalls), cost)}
}

func classifierTopic(_ context.Context, in Input) (any, []Line, error) {
	period := in.work.Period
	data := map[string]any{"calls": period.ClassifierCalls, "cost": period.ClassifierCost, "waited_ms": period.ClassifyMS}
	return data, in.work.unlessIdle("Overhead", in.work.ClassifierLines()), nil
}

func (w Work) unlessIdle(label string, texts []string) []Line {
	if w.Period.Requests == 0 {
		return nil
	}
	return labelled(label, texts...)
}

// ladderTopic says how often each rung of `effort solve` sufficed.
func ladderTopic(ctx context.Context, in Input) (any, []Line, error) {
	totals, err := in.Store.RungTotals(ctx, in.Since)
	texts := make([]string, len(totals))
	for i, t := range totals {
		texts[i] = fmt.Sprintf("attempt %d of `effort solve`, at %s, passed in %s of %s (%.0f%%)",
			t.Rung, t.Level, number(t.Passed), count(t.Tried, "run"), 100*float64(t.Passed)/float64(t.Tried))
		if t.Model != "" {
			texts[i] = t.Model + ": " + texts[i]
		}
		if t.MeanCost != nil {
			texts[i] += ", " + dollars(*t.MeanCost) + " each"
		}
	}
	return totals, labelled("Ladder", texts...), err
}
