// Package trail remembers the proxy's edits, and finds them again from a request's history.
//
// Clients never echo an edit, so each has to be made again on every later request. An edit belongs to the
// reply that it produced: an anchor, which is the hash of a reply's mark and of all that came before it,
// leads to the newest edit that the reply saw, and each edit leads to the one before.
package trail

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

	conversation string
	// tip is set for a conversation that only its history identifies.
	tip *tip
}

// Find walks back from a history's last reply to the newest one that is known. With an error, the place
// has the edits that this process knows of, and there may be later ones.
func (t *Trail) Find(ctx context.Context, history wire.History) (*Place, error) {
	return t.FindAfter(ctx, Link{}, history)
}

// FindAfter is Find for a history that continues a response.
func (t *Trail) FindAfter(ctx context.Context, link Link, history wire.History) (*Place, error) {
	place := &Place{trail: t, history: history, earlier: position{link.Anchor, link.edits}}
	var last []wire.Hash
	var err error
	for reply, before := range slices.Backward(history.Replies) {
		keys := keysOf(before, history.Marks(reply))
		if last == nil {
			last = keys
		}
		found, ok := t.cached(keys)
		if !ok && err == nil {
			found, ok, err = t.stored(ctx, keys)
		}
		if ok {
			place.earlier = found
			break
		}
	}
	if err == nil {
		// A reply that went by unseen changed nothing, and need not be looked for again.
		t.remember(last, place.earlier)
	}
	return place, err
}

func keysOf(before wire.Hash, marks []wire.Hash) []wire.Hash {
	keys := make([]wire.Hash, len(marks))
	for i, mark := range marks {
		keys[i] = before.Then(mark)
	}
	return keys
}

// A reply's last items come first: after a broken stream they are from the later request.
func (t *Trail) cached(keys []wire.Hash) (position, bool) {
	for _, key := range slices.Backward(keys) {
		if found, ok := t.anchors.Get(key); ok {
			return found, true
		}
	}
	return position{}, false
}

func (t *Trail) stored(ctx context.Context, keys []wire.Hash) (position, bool, error) {
	for _, key := range slices.Backward(keys) {
		anchor, ok, err := t.store.Anchor(ctx, key)
		if err != nil {
			return position{}, false, fmt.Errorf("read an anchor: %w", err)
		}
		if !ok {
			continue
		}
		nodes, err := t.store.Nodes(ctx, anchor.Newest)
		if err != nil {
			return position{}, false, fmt.Errorf("read edits: %w", err)
		}
		return position{anchor, withEdits(nil, nodes)}, true, nil
	}
	return position{}, false, nil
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

// Tie attaches the request's edits to marks of its reply. Call it before the client can see those marks.
// After an error this process still knows the tie, and the store gets it when it can.
func (p *Place) Tie(ctx context.Context, marks []wire.Hash) error {
	keys, at := keysOf(p.history.Next, marks), p.position()
	p.trail.remember(keys, at)
	p.moveTip(ctx)

	var err error
	if len(p.added) > 0 {
		err = p.trail.store.CommitAnchors(ctx, keys, at.Anchor)
	}
	// With no new edit an older anchor leads to the same edits, so this one only serves to name the conversation.
	if err != nil || len(p.added) == 0 && p.tip != nil {
		p.trail.store.QueueAnchors(keys, at.Anchor)
	}
	return err
}
