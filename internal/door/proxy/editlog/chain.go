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

	edits []wire.Edit
}

func linkNote(id string) string { return "response/" + wire.Sum([]byte(id)).String() }

// Recall returns the link of a response, also after an error. One that is not known has no edits.
func (t *Trail) Recall(ctx context.Context, id string) (Link, error) {
	if link, ok := t.links.Get(id); ok {
		return link, nil
	}
	var link Link
	found, err := t.store.Note(ctx, linkNote(id), time.Now(), &link)
	if err == nil && found {
		var nodes []Node
		nodes, err = t.store.Nodes(ctx, link.Anchor.Newest)
		link.edits = withEdits(nil, nodes)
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
func (p *Place) Link(ctx context.Context, id string, past wire.Past, kept bool) error {
	at := p.position()
	link := Link{Past: past, Anchor: at.Anchor, edits: at.edits}
	p.trail.links.Add(id, link)
	if !kept {
		return nil
	}
	p.trail.store.SaveNote(ctx, linkNote(id), link, time.Now().Add(linkLasts))
	if len(at.edits) == 0 && !past.InHistory {
		return nil
	}
	// The next request shows no older reply by which its edits could be found.
	return p.trail.store.Flush(ctx)
}
