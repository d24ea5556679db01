package router

import (
	"context"
	"time"

	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

// Store is where the router keeps everything, so that any process can serve any request.
// Writes are queued and cannot fail a request. Reads see the writes that this process has queued.
// A store may keep what it is given, so nothing that a saved value points to is changed afterwards.
type Store interface {
	// Load returns zero values for a loop or a conversation that it has never seen.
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

// Key names one loop of a conversation. Agent is empty for the main loop.
type Key struct {
	Conversation, Agent string
}

// State is what the router remembers of one loop. It is stored as JSON.
type State struct {
	Policy policy.State `json:"policy,omitzero"`
	Ledger shift.Ledger `json:"ledger,omitzero"`
	// InBand is whether the client was last seen to send its effort inside the history, on Ledger.Model.
	InBand *bool   `json:"in_band,omitempty"`
	Last   Attempt `json:"last,omitzero"`
	// Settings let another process look ahead with the settings of the one that serves the loop.
	Settings SavedSettings `json:"terms,omitzero"`
	// Recent is the usage of the last few replies, oldest first. Only checkpoints keep it.
	Recent []step.Usage `json:"recent,omitempty"`
	// Judged is the record whose answer from a service the turn's pick rests on. An older answer is too late.
	Judged string `json:"judged,omitempty"`
	// Notice is something that the user has yet to be told.
	Notice string `json:"notice,omitempty"`
}

// Attempt is a loop's latest request, kept to recognise its retry and its outcome.
type Attempt struct {
	Step   string     `json:"step,omitempty"`
	Record string     `json:"record"`
	Shape  step.Step  `json:"shape,omitzero"`
	Plan   shift.Plan `json:"plan,omitzero"`
	// Before is the ledger to go back to if the provider refuses the request.
	Before shift.Ledger `json:"before,omitzero"`
}
