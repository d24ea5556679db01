package editlog

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"effort/internal/store/row"
	"effort/internal/wire"
)

// Store keeps edits and anchors for every process.
type Store interface {
	Anchor(ctx context.Context, key string) (anchor row.Anchor, found bool, err error)
	// Edits returns an edit and those before it, oldest first.
	Edits(ctx context.Context, newest string) ([]row.Edit, error)
	// CommitEdits and CommitAnchors return once other processes can read what they wrote.
	// Anchors that cannot be committed are queued.
	CommitEdits(ctx context.Context, edits []row.Edit) error
	CommitAnchors(ctx context.Context, keys []string, anchor row.Anchor) error
	QueueEdits(edits []row.Edit)
	QueueAnchors(keys []string, anchor row.Anchor)
	// MayHaveEdited answers without the database. It is false only if no edit has any of these places as its At.
	MayHaveEdited(places []string) bool

	Note(ctx context.Context, name string, now time.Time, into any) (bool, error)
	SaveNote(ctx context.Context, name string, value any, expires time.Time)
	Flush(ctx context.Context) error
}

// storedKeys and noteName keep a named upstream's replies apart from all others. Edits are shared, since only an
// anchor leads to them.
func (l *Log) storedKeys(keys ...wire.Hash) []string {
	stored := make([]string, len(keys))
	for i, key := range keys {
		if l.upstream != "" {
			key = key.Then(wire.Sum([]byte(l.upstream)))
		}
		stored[i] = key.String()
	}
	return stored
}

func (l *Log) noteName(name string) string {
	if l.upstream == "" {
		return name
	}
	return name + "@" + l.upstream
}

func (l *Log) stored(ctx context.Context, key wire.Hash) (at position, found bool, err error) {
	anchor, found, err := l.store.Anchor(ctx, l.storedKeys(key)[0])
	if err == nil && found {
		at.Conversation, err = anchor.Conversation, at.Newest.UnmarshalText([]byte(anchor.Edit))
	}
	if err != nil {
		return position{}, false, fmt.Errorf("read an anchor: %w", err)
	}
	if at.edits, err = l.editsUpTo(ctx, at.Newest); err != nil {
		return position{}, false, fmt.Errorf("read edits: %w", err)
	}
	return at, found, nil
}

func (l *Log) editsUpTo(ctx context.Context, newest wire.Hash) (*editList, error) {
	if list, known := l.lists.Get(newest.String()); known || newest == (wire.Hash{}) {
		return list, nil
	}
	rows, err := l.store.Edits(ctx, newest.String())
	if err != nil {
		return nil, err
	}
	var list *editList
	for unknown := len(rows); unknown > 0 && list == nil; unknown-- {
		if list, _ = l.lists.Get(rows[unknown-1].ID); list != nil {
			rows = rows[unknown:]
		}
	}
	for _, stored := range rows {
		var edit wire.Edit
		if err := json.Unmarshal(stored.Body, &edit); err != nil {
			return nil, err
		}
		list = list.with(edit)
	}
	l.lists.Add(newest.String(), list)
	return list, nil
}
