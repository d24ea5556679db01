package router

import (
	"context"
	"time"

	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/store/row"
)

// Store is where the router keeps everything, so that any process can serve any request.
// Writes are queued and cannot fail a request. Reads see the writes that this process has queued.
// A store may keep what it is given, so nothing that a saved value points to is changed afterwards.
type Store interface {
	// Load returns zero values for a loop or a conversation that it has never seen. With an error, it returns
	// what this process last knew.
	Load(ctx context.Context, key Key) (State, policy.Controls, error)
	// State is Load without the controls, and may be quicker.
	State(ctx context.Context, key Key) (State, error)
	SaveState(ctx context.Context, key Key, state State)
	// SaveRecord adds a record, or replaces the one with the same ID.
	SaveRecord(ctx context.Context, rec record.Record)
	// Note reads a small shared JSON value, and reports whether it exists and outlasts now.
	Note(ctx context.Context, name string, now time.Time, into any) (bool, error)
	// SaveNote keeps a value until it expires. The zero time never does.
	SaveNote(ctx context.Context, name string, value any, expires time.Time)
}

// Key names one loop of a conversation.
type Key = row.Key

// State is what the router remembers of one loop.
type State = row.State
