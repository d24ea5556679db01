package audit

import (
	"cmp"
	"slices"
	"time"

	"effort/internal/router/step"
)

const (
	// usedUpPercent is under 100 because a request that the limit refuses leaves no reading.
	usedUpPercent = 95
	// resetJitter is how far the readings of one window may disagree on when it resets.
	resetJitter = 5 * time.Minute
)

// Limit is the latest reading of a subscription's window, and the highest.
type Limit struct {
	Client string `json:"client"`
	step.RateLimit
	At          time.Time `json:"at"`
	PeakPercent float64   `json:"peak_percent"`
}

// UsedUp is one window of a subscription that ran out, or all but did.
type UsedUp struct {
	Client string `json:"client"`
	// UsedPercent is the highest reading.
	step.RateLimit
	// Conversations are those that ran in it, largest first.
	Conversations []Share `json:"conversations"`
}

// Share is a conversation's part in what was logged during a window, at list prices.
type Share struct {
	Conversation string  `json:"conversation"`
	Project      string  `json:"project"`
	Requests     int     `json:"requests"`
	Cost         float64 `json:"cost_usd"`
	Percent      float64 `json:"percent"`
}

// limitTally follows the subscriptions' windows.
type limitTally struct {
	latest  map[string]*Limit
	windows map[windowName]*window
}

type windowName struct {
	client, window string
	resets         int64
}

type window struct {
	UsedUp
	shares map[string]*Share
}

func (t *limitTally) add(e *entry) {
	for _, reading := range e.limits {
		limit := slot(t.latest, e.client+reading.Window)
		limit.PeakPercent = max(limit.PeakPercent, reading.UsedPercent)
		if !e.at.Before(limit.At) {
			limit.Client, limit.RateLimit, limit.At = e.client, reading, e.at
		}
		if reading.ResetsAt.IsZero() {
			continue
		}
		w := t.windowOf(e.client, reading)
		w.UsedPercent = max(w.UsedPercent, reading.UsedPercent)
		share := slot(w.shares, e.conversation)
		*share = Share{e.conversation, cmp.Or(share.Project, e.project), share.Requests + 1, share.Cost + e.cost.total(), 0}
	}
}

func (t *limitTally) windowOf(client string, reading step.RateLimit) *window {
	resets := reading.ResetsAt.Unix() / int64(resetJitter.Seconds())
	for _, near := range []int64{resets, resets - 1, resets + 1} {
		if w := t.windows[windowName{client, reading.Window, near}]; w != nil {
			return w
		}
	}
	w := &window{UsedUp{Client: client, RateLimit: reading}, map[string]*Share{}}
	t.windows[windowName{client, reading.Window, resets}] = w
	return w
}

// usedUp returns the windows that ran out, latest first.
func (t *limitTally) usedUp() []UsedUp {
	list := []UsedUp{}
	for _, w := range t.windows {
		if w.UsedPercent < usedUpPercent {
			continue
		}
		var all Share
		for _, share := range inOrder(w.shares) {
			w.Conversations = append(w.Conversations, *share)
			all.Cost, all.Requests = all.Cost+share.Cost, all.Requests+share.Requests
		}
		for i, share := range w.Conversations {
			if w.Conversations[i].Percent = percent(share.Cost, all.Cost); all.Cost == 0 {
				w.Conversations[i].Percent = percent(float64(share.Requests), float64(all.Requests))
			}
		}
		slices.SortStableFunc(w.Conversations, func(a, b Share) int { return cmp.Compare(b.Percent, a.Percent) })
		list = append(list, w.UsedUp)
	}
	slices.SortFunc(list, func(a, b UsedUp) int {
		return cmp.Or(b.ResetsAt.Compare(a.ResetsAt), cmp.Compare(a.Client, b.Client), cmp.Compare(a.Window, b.Window))
	})
	return list
}
