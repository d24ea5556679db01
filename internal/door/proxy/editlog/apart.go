package editlog

import (
	"context"
	"time"

	"effort/internal/wire"
)

// Apart returns a view of a store that shares no reply with a view of another name. The empty name is the store itself.
func Apart(store Store, name string) Store {
	if name == "" {
		return store
	}
	return apart{store, name}
}

// apart leaves nodes shared, since only an anchor leads to them.
type apart struct {
	Store
	name string
}

func (a apart) key(key wire.Hash) wire.Hash { return key.Then(wire.Sum([]byte(a.name))) }

func (a apart) keys(keys []wire.Hash) []wire.Hash {
	own := make([]wire.Hash, len(keys))
	for i, key := range keys {
		own[i] = a.key(key)
	}
	return own
}

func (a apart) Anchor(ctx context.Context, key wire.Hash) (Anchor, bool, error) {
	return a.Store.Anchor(ctx, a.key(key))
}

func (a apart) CommitAnchors(ctx context.Context, keys []wire.Hash, anchor Anchor) error {
	return a.Store.CommitAnchors(ctx, a.keys(keys), anchor)
}

func (a apart) QueueAnchors(keys []wire.Hash, anchor Anchor) {
	a.Store.QueueAnchors(a.keys(keys), anchor)
}

func (a apart) Note(ctx context.Context, name string, now time.Time, into any) (bool, error) {
	return a.Store.Note(ctx, name+"@"+a.name, now, into)
}

func (a apart) SaveNote(ctx context.Context, name string, value any, expires time.Time) {
	a.Store.SaveNote(ctx, name+"@"+a.name, value, expires)
}
