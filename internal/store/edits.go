package store

import (
	"context"
	"database/sql"

	"effort/internal/store/row"
)

type anchorKey string

// Anchor implements editlog.Store.
func (s *Store) Anchor(ctx context.Context, key string) (anchor row.Anchor, found bool, err error) {
	if queued, ok := s.queued(anchorKey(key)); ok {
		return queued.(row.Anchor), true, nil
	}
	err = s.queryPatiently(ctx, bind(`SELECT conversation, edit FROM anchors WHERE id = $1`, key), func(r *sql.Rows) error {
		found = true
		return r.Scan(&anchor.Conversation, &anchor.Edit)
	})
	return anchor, found, err
}

// Edits implements editlog.Store.
func (s *Store) Edits(ctx context.Context, newest string) ([]row.Edit, error) {
	const ancestors = `WITH RECURSIVE chain (id, parent, body, depth) AS (
			SELECT id, parent, body, 0 FROM edits WHERE id = $1
			UNION ALL
			SELECT edits.id, edits.parent, edits.body, depth + 1 FROM edits JOIN chain ON edits.id = chain.parent)
		SELECT id, parent, body FROM chain ORDER BY depth DESC`
	var edits []row.Edit
	scan := func(r *sql.Rows) error {
		var edit row.Edit
		err := r.Scan(&edit.ID, &edit.Parent, &edit.Body)
		edits = append(edits, edit)
		return err
	}
	err := s.throughOutage(ctx, s.options.Restart, func() error {
		edits = nil
		return s.query(ctx, bind(ancestors, newest), scan)
	})
	return edits, err
}

// CommitEdits implements editlog.Store.
func (s *Store) CommitEdits(ctx context.Context, edits []row.Edit) error {
	const insert = `INSERT INTO edits (id, parent, body) VALUES ($1, $2, $3) ON CONFLICT (id) DO NOTHING`
	var w write
	for _, edit := range edits {
		w.statements = append(w.statements, bind(insert, edit.ID, edit.Parent, string(edit.Body)))
	}
	if err := s.commitWrites(ctx, []*write{&w}, true); err != nil {
		return err
	}
	return s.notePlaces(edits)
}

// CommitAnchors implements editlog.Store. It waits longest for a server, since other replicas lack the edit without it.
func (s *Store) CommitAnchors(ctx context.Context, keys []string, anchor row.Anchor) error {
	return s.throughOutage(ctx, 2*s.options.Restart, func() error { return s.commitWrites(ctx, s.anchorWrites(keys, anchor), true) })
}

// QueueAnchors implements editlog.Store.
func (s *Store) QueueAnchors(keys []string, anchor row.Anchor) {
	for _, w := range s.anchorWrites(keys, anchor) {
		s.enqueue(*w)
	}
}

func (s *Store) anchorWrites(keys []string, anchor row.Anchor) []*write {
	const upsert = `INSERT INTO anchors (id, conversation, edit, time) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET conversation = excluded.conversation, edit = excluded.edit, time = excluded.time`
	writes := make([]*write, len(keys))
	for i, key := range keys {
		st := bind(upsert, key, anchor.Conversation, anchor.Edit, nanos(s.options.Now()))
		writes[i] = &write{key: anchorKey(key), value: anchor, statements: []statement{st}}
	}
	return writes
}
