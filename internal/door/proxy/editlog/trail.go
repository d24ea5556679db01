// Package editlog remembers the proxy's edits, and finds them again from a request's history.
//
// Clients never echo an edit, so each has to be made again on every later request. An edit belongs to the
// reply that it produced: an anchor, which is the hash of a reply's mark and of all that came before it,
// leads to the newest edit that the reply saw, and each edit leads to the one before.
package editlog

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"effort/internal/wire"
)

// A Node is an edit linked to the one before it. Its ID is the hash of both, so a node never changes.
type Node struct {
	// Parent is zero for a conversation's first edit.
	ID, Parent wire.Hash
	Edit       wire.Edit
}

// An Anchor is what is known of a reply.
type Anchor struct {
	Conversation string
	// Newest is the last edit on the request that produced the reply, or zero if it had none.
	Newest wire.Hash
}

// Store keeps nodes and anchors for every process.
type Store interface {
	Anchor(ctx context.Context, key wire.Hash) (anchor Anchor, found bool, err error)
	// Nodes returns a node and its ancestors, oldest first.
	Nodes(ctx context.Context, newest wire.Hash) ([]Node, error)
	// CommitNodes and CommitAnchors return once other processes can read what they wrote.
	CommitNodes(ctx context.Context, nodes []Node) error
	CommitAnchors(ctx context.Context, keys []wire.Hash, anchor Anchor) error
	QueueAnchors(keys []wire.Hash, anchor Anchor)
	// MayHaveEdited answers without the database. It is false only if no edit has any of these places as its At.
	MayHaveEdited(places []wire.Hash) bool

	Note(ctx context.Context, name string, now time.Time, into any) (bool, error)
	SaveNote(ctx context.Context, name string, value any, expires time.Time)
	Flush(ctx context.Context) error
}

const (
	cachedAnchors    = 8192
	cachedUnanswered = 256
	cachedLinks      = 256
)

// Trail is safe for concurrent use.
type Trail struct {
	store   Store
	anchors *lru.Cache[wire.Hash, position]
	links   *lru.Cache[string, Link]
	// unanswered maps a request that began an unnamed conversation to that conversation, for its retries.
	unanswered *lru.Cache[string, string]
}

// position is an anchor with its edits read in.
type position struct {
	Anchor
	edits []wire.Edit
}

// New returns a trail over a store.
func New(store Store) *Trail {
	// Only a size below one is an error.
	anchors, _ := lru.New[wire.Hash, position](cachedAnchors)
	unanswered, _ := lru.New[string, string](cachedUnanswered)
	links, _ := lru.New[string, Link](cachedLinks)
	return &Trail{store: store, anchors: anchors, links: links, unanswered: unanswered}
}

// A Place is where one request stands on the trail. It is for one goroutine at a time.
type Place struct {
	trail   *Trail
	history wire.History
	earlier position
	added   []Node
	// owner stands for the loop that the client names, and is zero if it names none.
	owner wire.Hash
	// unread holds the places of the replies that the store could not be asked about.
	unread []wire.Hash
	tied   bool

	conversation string
	// tip is set for a conversation that only its history identifies.
	tip *tip
}

func keysOf(before wire.Hash, marks []wire.Hash) []wire.Hash {
	keys := make([]wire.Hash, len(marks))
	for i, mark := range marks {
		keys[i] = before.Then(mark)
	}
	return keys
}

func (t *Trail) remember(keys []wire.Hash, at position) {
	for _, key := range keys {
		t.anchors.Add(key, at)
	}
}

// withEdits never writes to its argument, which other requests share.
func withEdits(edits []wire.Edit, nodes []Node) []wire.Edit {
	edits = slices.Clip(edits)
	for _, node := range nodes {
		edits = append(edits, node.Edit)
	}
	return edits
}

// Edits returns the request's edits, oldest first. The caller must not change them.
func (p *Place) Edits() []wire.Edit { return withEdits(p.earlier.edits, p.added) }

// Add commits new edits. After an error they must not be made.
func (p *Place) Add(ctx context.Context, edits []wire.Edit) error {
	nodes, parent := make([]Node, len(edits)), p.earlier.Newest
	for i, edit := range edits {
		encoded, err := json.Marshal(edit)
		if err != nil {
			return err
		}
		nodes[i] = Node{ID: parent.Then(wire.Sum(encoded)), Parent: parent, Edit: edit}
		parent = nodes[i].ID
	}
	if err := p.trail.store.CommitNodes(ctx, nodes); err != nil {
		return fmt.Errorf("store an edit: %w", err)
	}
	p.added = nodes
	return nil
}

// Withdraw takes the new edits back. No reply is tied to them, so they are never found.
func (p *Place) Withdraw() { p.added = nil }

func (p *Place) position() position {
	at := position{Anchor{p.conversation, p.earlier.Newest}, p.Edits()}
	if len(p.added) > 0 {
		at.Newest = p.added[len(p.added)-1].ID
	}
	return at
}

// Tie attaches the request's edits to marks of its reply. Call it as the reply begins, and before the
// client can see each new mark.
// After an error this process still knows the tie, and the store gets it when it can.
func (p *Place) Tie(ctx context.Context, marks []wire.Hash) error {
	var own []wire.Hash
	if p.owner != (wire.Hash{}) && !p.tied {
		own = []wire.Hash{p.history.Next.Then(p.owner)}
	}
	if len(marks)+len(own) == 0 {
		return nil
	}
	keys, at := append(keysOf(p.history.Next, marks), own...), p.position()
	p.tied = true
	p.trail.remember(keys, at)
	p.moveTip(ctx)

	var err error
	if len(p.added) > 0 {
		err = p.trail.store.CommitAnchors(ctx, keys, at.Anchor)
	}
	// With no new edit an older anchor leads to the same edits, so these only tell conversations apart.
	switch {
	case err != nil || len(p.added) == 0 && p.tip != nil:
		p.trail.store.QueueAnchors(keys, at.Anchor)
	case len(p.added) == 0:
		p.trail.store.QueueAnchors(own, at.Anchor)
	}
	return err
}
