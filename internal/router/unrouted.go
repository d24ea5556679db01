package router

import (
	"context"
	"fmt"
	"time"

	"effort/internal/record"
)

const (
	// UnroutedPrefix starts the names of the notes that hold an Unrouted, one for each conversation and cause.
	UnroutedPrefix = "unrouted/"

	unroutedLasts = 30 * 24 * time.Hour
)

// Unrouted is a conversation in enforce mode whose level the router cannot move.
type Unrouted struct {
	// Conversation is empty for a client that was turned away before it had one.
	Conversation string    `json:"conversation,omitempty"`
	Client       string    `json:"client"`
	Time         time.Time `json:"time"`
	// Cause and Fix are phrases with no capital and no full stop.
	Cause string `json:"cause"`
	Fix   string `json:"fix"`
}

// Notice is what the user is told.
func (u Unrouted) Notice() string {
	return fmt.Sprintf("this conversation is not routed, because %s: %s", u.Cause, u.Fix)
}

// NoteUnrouted counts a conversation for status and doctor, and reports whether the user has yet to be told.
func (r *Router) NoteUnrouted(ctx context.Context, u Unrouted) (first bool) {
	u.Time = r.now()
	name := UnroutedPrefix + u.Conversation + "/" + u.Cause
	if u.Conversation == "" {
		name = UnroutedPrefix + record.NewID(u.Time)
	}
	noted, err := r.Store.Note(ctx, name, u.Time, new(Unrouted))
	if err != nil {
		r.fault("read note", err)
	}
	if !noted {
		r.Store.SaveNote(ctx, name, u, u.Time.Add(unroutedLasts))
	}
	return !noted
}
