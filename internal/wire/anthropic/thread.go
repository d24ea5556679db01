package anthropic

import (
	"slices"

	"effort/internal/wire"
)

// In a thread the provider keeps the history, and a request holds only the new messages. A marker could never
// be taken out of it again, so only the top level is changed.

func (r *request) continuesThread() bool { return r.thread.Get("type").Text() == "continue" }

// Previous implements wire.Chained.
func (r *request) Previous() string { return r.thread.Get("previous_message_id").Text() }

// Kept implements wire.Chained.
func (r *request) Kept() bool { return r.thread.Present() }

// Resume implements wire.Chained.
func (r *request) Resume(past wire.Past, _ []wire.Value) {
	r.past = past
	r.dialog.Resume(past)
}

// After implements wire.Chained.
func (r *request) After(sent wire.Draft, reply *wire.Reply) wire.Past {
	past := wire.Past{
		Hash:    r.dialog.History.Next.Then(wire.Sum([]byte(reply.ID))),
		Replies: r.past.Replies + len(r.dialog.History.Spans) + 1,
		Opened:  true, InHistory: sent.InHistory, Level: sent.Level, ClientLevel: r.past.ClientLevel,
	}
	if r.past.Bytes > 0 || r.Previous() == "" {
		past.Bytes = r.past.Bytes + len(r.body.Raw)
	}
	if slices.ContainsFunc(r.dialog.Messages, isMarker) {
		past.ClientLevel = r.clientLevel()
	}
	return past
}
