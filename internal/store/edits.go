package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"effort/internal/store/row"
)

type (
	anchorKey string
	editKey   string
)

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
	var waiting []row.Edit
	for queued, ok := s.queued(editKey(newest)); ok; queued, ok = s.queued(editKey(newest)) {
		waiting, newest = append(waiting, queued.(row.Edit)), queued.(row.Edit).Parent
	}
	slices.Reverse(waiting)
	if strings.Trim(newest, "0") == "" {
		return waiting, nil
	}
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
	return append(edits, waiting...), err
}

// CommitEdits implements editlog.Store.
func (s *Store) CommitEdits(ctx context.Context, edits []row.Edit) error {
	return s.commitAfterQueuedEdits(ctx, editWrites(edits))
}

// QueueEdits implements editlog.Store.
func (s *Store) QueueEdits(edits []row.Edit) {
	writes := editWrites(edits)
	for _, w := range writes {
		s.enqueue(*w)
	}
	_ = s.notePlaces(writes) // A lock does not stop this, and the commit tries again.
}

func editWrites(edits []row.Edit) []*write {
	const insert = `INSERT INTO edits (id, parent, body) VALUES ($1, $2, $3) ON CONFLICT (id) DO NOTHING`
	writes := make([]*write, len(edits))
	for i, edit := range edits {
		st := bind(insert, edit.ID, edit.Parent, string(edit.Body))
		writes[i] = &write{key: editKey(edit.ID), value: edit, statements: []statement{st}, vital: true}
	}
	return writes
}

// commitAfterQueuedEdits takes the queued edits along, so that no stored row leads to one that is missing.
func (s *Store) commitAfterQueuedEdits(ctx context.Context, writes []*write) error {
	queued := slices.DeleteFunc(s.queue.waitingVital(), func(w *write) bool {
		_, isEdit := w.key.(editKey)
		return !isEdit
	})
	writes = append(queued, writes...)
	if err := s.commitWrites(ctx, writes, true); err != nil {
		return err
	}
	return s.notePlaces(writes)
}

// CommitAnchors implements editlog.Store. It waits longest for a server, since other replicas lack the edit without it.
func (s *Store) CommitAnchors(ctx context.Context, keys []string, anchor row.Anchor) error {
	writes := s.anchorWrites(keys, anchor)
	err := s.throughOutage(ctx, 2*s.options.Restart, func() error { return s.commitAfterQueuedEdits(ctx, writes) })
	if err != nil {
		for _, w := range writes {
			w.vital = true
			s.enqueue(*w)
		}
	}
	return err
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
