// Package tally counts the turns that one process routed, for the line that ends a run.
package tally

import (
	"context"
	"slices"
	"sync"

	"effort/internal/router"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/step"
)

// Turns counts main turns, under the headings of record.Counts.
type Turns struct {
	Total, Raised, Lowered, Held int
	// Shadow counts the turns in shadow mode.
	Shadow, WantedHigher, WantedLower int
}

// Tally is a router.Store that also counts the records on their way to another.
// Its memory grows with the requests, so it suits a process that ends with its client.
type Tally struct {
	router.Store

	mu    sync.Mutex
	turns map[turnKey][]request
}

type turnKey struct {
	conversation string
	number       int
}

type request struct {
	record.Counts
	id     string
	shadow bool
}

// Start begins to count what a router decides. Call it before the first request.
func Start(r *router.Router) *Tally {
	t := &Tally{Store: r.Store, turns: map[turnKey][]request{}}
	r.Store = t
	return t
}

// SaveRecord implements router.Store.
func (t *Tally) SaveRecord(ctx context.Context, rec record.Record) {
	t.Store.SaveRecord(ctx, rec)
	// Without a turn's number the router had no state to go by, and the request went out as it was.
	if rec.Loop != step.Main || rec.Turn == 0 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	key := turnKey{rec.Conversation, rec.Turn}
	// A finished record replaces the one that was saved when it was decided.
	others := slices.DeleteFunc(t.turns[key], func(r request) bool { return r.id == rec.ID })
	t.turns[key] = append(others, request{rec.Counts(), rec.ID, rec.Mode == policy.Shadow})
}

// Turns returns the counts so far.
func (t *Tally) Turns() Turns {
	t.mu.Lock()
	defer t.mu.Unlock()
	with := func(heading func(request) bool) (turns int) {
		for _, requests := range t.turns {
			if slices.ContainsFunc(requests, heading) {
				turns++
			}
		}
		return turns
	}
	return Turns{
		Total:        len(t.turns),
		Raised:       with(func(r request) bool { return r.Raised }),
		Lowered:      with(func(r request) bool { return r.Lowered }),
		Held:         with(func(r request) bool { return r.Held }),
		Shadow:       with(func(r request) bool { return r.shadow }),
		WantedHigher: with(func(r request) bool { return r.WantedHigher }),
		WantedLower:  with(func(r request) bool { return r.WantedLower }),
	}
}
