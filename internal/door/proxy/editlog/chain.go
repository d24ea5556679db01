package editlog

import (
	"context"
	"fmt"
	"time"

	"effort/internal/wire"
)

// linkLasts is how long providers keep a response.
const linkLasts = 30 * 24 * time.Hour

// A Link is what a response's id stands for.
type Link struct {
	Past   wire.Past `json:"past"`
	Anchor Anchor    `json:"anchor"`

	edits *editList
}

func linkNote(id string) string { return "response/" + wire.Sum([]byte(id)).String() }

// Recall returns the link of a response, also after an error. One that is not known has no edits.
func (l *Log) Recall(ctx context.Context, id string) (Link, error) {
	if link, ok := l.links.Get(id); ok {
		return link, nil
	}
	var link Link
	found, err := l.store.Note(ctx, l.noteName(linkNote(id)), time.Now(), &link)
	if err == nil && found {
		link.edits, err = l.editsUpTo(ctx, link.Anchor.Newest)
	}
	if err != nil {
		return Link{Past: wire.UnseenPast(id)}, fmt.Errorf("read an earlier response: %w", err)
	}
	if !found {
		link.Past = wire.UnseenPast(id)
	}
	return link, nil
}

// Link makes the request's response known by its id. Call it before the client has the whole response.
// Only a response that the provider keeps can outlast this process, so only that is stored.
func (c *Cursor) Link(ctx context.Context, id string, past wire.Past, kept bool) error {
	at := c.position()
	link := Link{Past: past, Anchor: at.Anchor, edits: at.edits}
	c.log.links.Add(id, link)
	if !kept {
		return nil
	}
	c.log.store.SaveNote(ctx, c.log.noteName(linkNote(id)), link, time.Now().Add(linkLasts))
	if at.edits == nil && !past.InHistory {
		return nil
	}
	// The next request shows no older reply by which its edits could be found.
	return c.log.store.Flush(ctx)
}
