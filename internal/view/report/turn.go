package report

import (
	"context"
	"slices"

	"effort/internal/router/level"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/store"
)

// Turn is the account of one turn. Its tokens and cost include its subagents and side requests.
type Turn struct {
	Conversation Conversation `json:"conversation"`
	// Sent is the level of the main loop's latest request.
	Sent level.Level `json:"sent"`
	// First is the turn's first request, and Changes are the later ones whose wanted or sent level moved.
	First   record.Record   `json:"first"`
	Changes []record.Record `json:"changes"`
	// Looks are the later requests that the classifier was asked about, checkpoints aside.
	Looks       []record.Record `json:"looks,omitempty"`
	Checkpoints Checkpoints     `json:"checkpoints,omitzero"`

	Requests int `json:"requests"`
	// OtherRequests counts those of subagents and the client itself.
	OtherRequests int `json:"other_requests"`
	// Rejected counts the requests that the provider refused, and Unfinished those with no outcome yet.
	Rejected   int `json:"rejected"`
	Unfinished int `json:"unfinished"`
	Failures   int `json:"failures"`
	Raises     int `json:"raises"`

	Cache             map[shift.CacheResult]int `json:"cache"`
	MissesAfterChange int                       `json:"misses_after_change"`
	Recached          int                       `json:"recached"`
	Usage             step.Usage                `json:"usage"`
	// Cost is the list price in dollars of all but the Unpriced requests.
	Cost     float64 `json:"cost"`
	Unpriced int     `json:"unpriced"`

	latest levels
	// lastStatus is that of the main loop's latest request.
	lastStatus int
}

// LastTurn returns the conversation's latest turn, or nil if its main loop has made no request.
func LastTurn(ctx context.Context, s *store.Store, c Conversation) (*Turn, error) {
	start, err := s.LastTurnStart(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	// With no start on record, the router joined in the middle of the turn.
	filter := store.Filter{Conversation: c.ID}
	if start != nil {
		filter.From = start.ID
	}
	var turn *Turn
	for rec, err := range s.Records(ctx, filter) {
		if err != nil {
			return nil, err
		}
		if rec.StartsTurn() || turn == nil && rec.Loop == step.Main {
			turn = newTurn(c, rec)
		}
		if turn != nil {
			turn.add(rec)
		}
	}
	return turn, nil
}

// TurnOf adds up some requests, of which there must be one. First is the main loop's first, if it made any.
func TurnOf(records []record.Record) *Turn {
	first := slices.IndexFunc(records, func(rec record.Record) bool { return rec.Loop == step.Main })
	turn := newTurn(Conversation{}, records[max(0, first)])
	for _, rec := range records {
		turn.add(rec)
	}
	return turn
}

func newTurn(c Conversation, first record.Record) *Turn {
	return &Turn{Conversation: c, First: first, Changes: []record.Record{}, Cache: map[shift.CacheResult]int{}, latest: levelsOf(first)}
}

func (t *Turn) add(rec record.Record) {
	t.Usage, t.Recached = t.Usage.Add(rec.Usage), t.Recached+rec.Recached
	switch {
	case !rec.Finished:
		t.Unfinished++
	case (step.Outcome{Status: rec.Status}).Rejected():
		t.Rejected++
	case rec.Cost != nil:
		t.Cost += *rec.Cost
	case rec.Usage != step.Usage{}:
		t.Unpriced++
	}
	if rec.Cache != "" {
		t.Cache[rec.Cache]++
	}
	if rec.MissedAfterChange() {
		t.MissesAfterChange++
	}
	if rec.Loop != step.Main {
		t.OtherRequests++
		return
	}
	t.Requests, t.lastStatus = t.Requests+1, rec.Status
	t.Checkpoints.add(rec.Checkpoint)
	if looksAgain(rec) {
		t.Looks = append(t.Looks, rec)
	}
	t.Sent, t.Failures, t.Raises = rec.Sent, max(t.Failures, rec.Failures), max(t.Raises, rec.Raises)
	if levelsOf(rec) != t.latest {
		t.Changes, t.latest = append(t.Changes, rec), levelsOf(rec)
	}
}
