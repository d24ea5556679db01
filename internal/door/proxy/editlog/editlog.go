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

	lru "github.com/hashicorp/golang-lru/v2"

	"effort/internal/store/row"
	"effort/internal/wire"
)

// An Anchor is what is known of a reply.
type Anchor struct {
	Conversation string
	// Newest is the last edit on the request that produced the reply, or zero if it had none.
	Newest wire.Hash
}

const (
	cachedAnchors    = 8192
	cachedUnanswered = 256
	cachedLinks      = 256
)

// A Log holds the edits made for one upstream. It is safe for concurrent use.
type Log struct {
	store    Store
	upstream string
	anchors  *lru.Cache[wire.Hash, position]
	links    *lru.Cache[string, Link]
	// lists holds lists by the ID of their last edit, so that one read from the store shares with those in memory.
	lists *lru.Cache[string, *editList]
	// unanswered maps a request that began an unnamed conversation to that conversation, for its retries.
	unanswered *lru.Cache[string, string]
}

// position is an anchor with its edits read in.
type position struct {
	Anchor
	edits *editList
}

// New returns the log of a named upstream, or for the empty name that of the providers.
func New(store Store, upstream string) *Log {
	// Only a size below one is an error.
	anchors, _ := lru.New[wire.Hash, position](cachedAnchors)
	unanswered, _ := lru.New[string, string](cachedUnanswered)
	links, _ := lru.New[string, Link](cachedLinks)
	lists, _ := lru.New[string, *editList](cachedAnchors)
	return &Log{store: store, upstream: upstream, anchors: anchors, links: links, lists: lists, unanswered: unanswered}
}

// A Cursor is where one request stands on the log. It is for one goroutine at a time.
type Cursor struct {
	log     *Log
	history wire.History
	earlier position
	// added is nil unless the request has new edits. It ends in those, and newest is the ID of the last.
	added  *editList
	newest wire.Hash
	// owner stands for the loop that the client names, and is zero if it names none.
	owner wire.Hash
	// unread holds the places of the replies that the store could not be asked about.
	unread []string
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

func (l *Log) remember(keys []wire.Hash, at position) {
	for _, key := range keys {
		l.anchors.Add(key, at)
	}
}

// Edits returns the request's edits, oldest first.
func (c *Cursor) Edits() []wire.Edit { return c.position().edits.all() }

// Add commits new edits. After an error they must not be made.
func (c *Cursor) Add(ctx context.Context, edits []wire.Edit) error {
	return c.add(edits, func(rows []row.Edit) error { return c.log.store.CommitEdits(ctx, rows) })
}

// AddLater is Add for edits that must go out although the store cannot take them. It gets them when it can.
func (c *Cursor) AddLater(edits []wire.Edit) error {
	return c.add(edits, func(rows []row.Edit) error {
		c.log.store.QueueEdits(rows)
		return nil
	})
}

func (c *Cursor) add(edits []wire.Edit, store func([]row.Edit) error) error {
	rows, newest, list := make([]row.Edit, len(edits)), c.earlier.Newest, c.earlier.edits
	for i, edit := range edits {
		body, err := json.Marshal(edit)
		if err != nil {
			return err
		}
		// An ID is the hash of an edit and of those before it, so a row never changes.
		id := newest.Then(wire.Sum(body))
		rows[i], newest = row.Edit{ID: id.String(), Parent: newest.String(), Body: body}, id
		list = list.with(edit)
		if edit.At != (wire.Hash{}) {
			rows[i].At = edit.At.String()
		}
	}
	if err := store(rows); err != nil {
		return fmt.Errorf("store an edit: %w", err)
	}
	c.added, c.newest = list, newest
	c.log.lists.Add(newest.String(), list)
	return nil
}

// Withdraw takes the new edits back. No reply is tied to them, so they are never found.
func (c *Cursor) Withdraw() { c.added = nil }

func (c *Cursor) position() position {
	at := position{Anchor{c.conversation, c.earlier.Newest}, c.earlier.edits}
	if c.added != nil {
		at.Newest, at.edits = c.newest, c.added
	}
	return at
}

// Tie attaches the request's edits to marks of its reply. Call it as the reply begins, and before the
// client can see each new mark.
// After an error this process still knows the tie, and the store gets it when it can.
func (c *Cursor) Tie(ctx context.Context, marks []wire.Hash) error {
	var own []wire.Hash
	if c.owner != (wire.Hash{}) && !c.tied {
		own = []wire.Hash{c.history.Next.Then(c.owner)}
	}
	if len(marks)+len(own) == 0 {
		return nil
	}
	keys, at := append(keysOf(c.history.Next, marks), own...), c.position()
	c.tied = true
	c.log.remember(keys, at)
	c.moveTip(ctx)

	anchor := row.Anchor{Conversation: at.Conversation, Edit: at.Newest.String()}
	if c.added != nil {
		return c.log.store.CommitAnchors(ctx, c.log.storedKeys(keys...), anchor)
	}
	// With no new edit an older anchor leads to the same edits, so these only tell conversations apart.
	if c.tip == nil {
		keys = own
	}
	c.log.store.QueueAnchors(c.log.storedKeys(keys...), anchor)
	return nil
}
