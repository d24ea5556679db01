package policy

import (
	"time"

	"effort/internal/level"
)

// State is what the policy remembers of one loop. It holds no text.
type State struct {
	// Usual is the user's level for each model. It is fixed when first seen, because some clients
	// save a level that was set by hand.
	Usual map[string]level.Level `json:"usual,omitempty"`
	Turn  Turn                   `json:"turn,omitzero"`
	// Task is the classifier's own estimate for the task in hand, and the least that a continuation gets.
	Task level.Level `json:"task,omitzero"`
	// Inherited is the last level that the router chose, which an empty prompt takes.
	Inherited level.Level `json:"inherited,omitzero"`
	// NextFloor is a floor typed mid-turn, which holds for the next turn too.
	NextFloor level.Level `json:"next_floor,omitzero"`
	// Corrected is the time of the last correction that a turn has used.
	Corrected time.Time `json:"corrected,omitzero"`
}

// Turn is a prompt or a notification, and every request that follows from it.
type Turn struct {
	// Number counts from 1. It is 0 when the router joined in the middle of a turn.
	Number       int  `json:"number"`
	Notification bool `json:"notification,omitempty"`
	// Pick is the automatic level that the turn started with, before the band.
	Pick Pick `json:"pick,omitzero"`
	// Floor is the user's minimum for this turn.
	Floor level.Level `json:"floor,omitzero"`
	// Corrected is the level that the user named for this turn with "wrong".
	Corrected level.Level `json:"corrected,omitzero"`
	// Message is the highest pick for a message typed mid-turn.
	Message level.Level `json:"message,omitzero"`
	// Failures has a fingerprint for each failed tool call that still counts.
	Failures []uint64 `json:"failures,omitempty"`
	// QuotaCap is the highest automatic level since a rate limit came near.
	QuotaCap level.Level `json:"quota_cap,omitzero"`
	// Sent is the level of the turn's latest request, and Owed a raise that it could not deliver.
	Sent level.Level `json:"sent,omitzero"`
	Owed level.Level `json:"owed,omitzero"`
	// Lowered says that a request of this turn went out below the usual level.
	Lowered bool `json:"lowered,omitempty"`
}

// Pick is an automatic level and its explanation.
type Pick struct {
	Level  level.Level `json:"level"`
	Reason string      `json:"reason"`
	Note   Note        `json:"note,omitempty"`
	// Unheld is the classifier's estimate, when missing context kept the level above it.
	Unheld level.Level `json:"unheld,omitzero"`
}

// Delivered returns the state after a request of the turn went out at the level sent.
func (s State) Delivered(choice Choice, sent level.Level) State {
	s.Turn.Sent = sent
	s.Turn.Lowered = s.Turn.Lowered || sent < choice.Usual
	s.Turn.Owed = level.Unset
	if choice.Raises > 0 && sent < choice.Level {
		s.Turn.Owed = choice.Level
	}
	return s
}
