package app

import (
	"context"
	"sync"

	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

// Turns counts the main turns that one process routed, against the level that the client would have sent.
// A turn counts once, as the first of raised, lowered and held that is true of any of its requests.
type Turns struct {
	Total, Raised, Lowered int
	// Held counts the turns in which a change was wanted, and not made.
	Held int
	// Shadow counts the turns in shadow mode. WouldRaise and WouldLower are what enforce mode wanted of them.
	Shadow, WouldRaise, WouldLower int
}

// Tally is a router.Store that also counts the records on their way to another.
// Its memory grows with the requests, so it suits a process that ends with its client.
type Tally struct {
	router.Store

	mu sync.Mutex
	// turns holds each request's facts by its record's ID, since the finished record corrects the decided one.
	turns map[turnKey]map[string]turnFacts
}

type turnKey struct {
	conversation string
	number       int
}

type turnFacts uint8

const (
	raised turnFacts = 1 << iota
	lowered
	held
	shadow
	wouldRaise
	wouldLower
)

// CountTurns starts a tally of what the app routes. Call it before the first request.
func (a *App) CountTurns() *Tally {
	tally := &Tally{Store: a.Router.Store, turns: map[turnKey]map[string]turnFacts{}}
	a.Router.Store = tally
	return tally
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
	if t.turns[key] == nil {
		t.turns[key] = map[string]turnFacts{}
	}
	t.turns[key][rec.ID] = factsOf(rec)
}

func factsOf(rec record.Record) (facts turnFacts) {
	note := func(fact turnFacts, holds bool) {
		if holds {
			facts |= fact
		}
	}
	// A client that caps its own level, or has none but the model's default, has not been moved by us.
	ours := rec.Changed || rec.ClientLevel != level.Unset && rec.Note != policy.NoteByClient &&
		(rec.Source != policy.SourceClient || rec.Delivery == shift.Held)
	inShadow := rec.Mode == policy.Shadow
	wanted := inShadow && rec.Source != policy.SourceClient
	note(raised, ours && rec.Sent > rec.ClientLevel)
	leftWithNone := rec.Sent == level.Unset && rec.ClientModel == ""
	note(lowered, ours && rec.Sent < rec.ClientLevel && !leftWithNone)
	note(held, !inShadow && (rec.Delivery == shift.Held || rec.Note == policy.NoteQuota))
	note(shadow, inShadow)
	note(wouldRaise, wanted && rec.Wanted > rec.ClientLevel)
	note(wouldLower, wanted && rec.Wanted < rec.ClientLevel)
	return facts
}

// Turns returns the counts so far.
func (t *Tally) Turns() (turns Turns) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, requests := range t.turns {
		var facts turnFacts
		for _, request := range requests {
			facts |= request
		}
		turns.add(facts)
	}
	return turns
}

func (t *Turns) add(facts turnFacts) {
	t.Total++
	switch {
	case facts&raised != 0:
		t.Raised++
	case facts&lowered != 0:
		t.Lowered++
	case facts&held != 0:
		t.Held++
	}
	if facts&shadow != 0 {
		t.Shadow++
	}
	switch {
	case facts&wouldRaise != 0:
		t.WouldRaise++
	case facts&wouldLower != 0:
		t.WouldLower++
	}
}
