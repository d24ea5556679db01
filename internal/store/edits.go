package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"effort/internal/door/proxy/editlog"
	"effort/internal/wire"
)

type anchorKey wire.Hash

// Anchor implements editlog.Store.
func (s *Store) Anchor(ctx context.Context, key wire.Hash) (anchor editlog.Anchor, found bool, err error) {
	if queued, ok := s.queued(anchorKey(key)); ok {
		return queued.(editlog.Anchor), true, nil
	}
	err = s.queryPatiently(ctx, bind(`SELECT conversation, edit FROM anchors WHERE id = $1`, key.String()), func(row *sql.Rows) error {
		var newest []byte
		found = true
		return errors.Join(row.Scan(&anchor.Conversation, &newest), anchor.Newest.UnmarshalText(newest))
	})
	return anchor, found, err
}

// Nodes implements editlog.Store.
func (s *Store) Nodes(ctx context.Context, newest wire.Hash) ([]editlog.Node, error) {
	if newest == (wire.Hash{}) {
		return nil, nil
	}
	const ancestors = `WITH RECURSIVE chain (id, parent, body, depth) AS (
			SELECT id, parent, body, 0 FROM edits WHERE id = $1
			UNION ALL
			SELECT edits.id, edits.parent, edits.body, depth + 1 FROM edits JOIN chain ON edits.id = chain.parent)
		SELECT id, parent, body FROM chain ORDER BY depth DESC`
	var nodes []editlog.Node
	scan := func(row *sql.Rows) error {
		var id, parent, body []byte
		if err := row.Scan(&id, &parent, &body); err != nil {
			return err
		}
		var node editlog.Node
		err := errors.Join(node.ID.UnmarshalText(id), node.Parent.UnmarshalText(parent), json.Unmarshal(body, &node.Edit))
		nodes = append(nodes, node)
		return err
	}
	err := s.throughOutage(ctx, s.options.Restart, func() error {
		nodes = nil
		return s.query(ctx, bind(ancestors, newest.String()), scan)
	})
	return nodes, err
}

// CommitNodes implements editlog.Store.
func (s *Store) CommitNodes(ctx context.Context, nodes []editlog.Node) error {
	const insert = `INSERT INTO edits (id, parent, body) VALUES ($1, $2, $3) ON CONFLICT (id) DO NOTHING`
	var w write
	for _, node := range nodes {
		body, err := json.Marshal(node.Edit)
		if err != nil {
			return err
		}
		w.statements = append(w.statements, bind(insert, node.ID.String(), node.Parent.String(), string(body)))
	}
	if err := s.commitWrites(ctx, []*write{&w}, true); err != nil {
		return err
	}
	return s.notePlaces(nodes)
}

// CommitAnchors implements editlog.Store. It waits longest for a server, since other replicas lack the edit without it.
func (s *Store) CommitAnchors(ctx context.Context, keys []wire.Hash, anchor editlog.Anchor) error {
	return s.throughOutage(ctx, 2*s.options.Restart, func() error { return s.commitWrites(ctx, s.anchorWrites(keys, anchor), true) })
}

// QueueAnchors implements editlog.Store.
func (s *Store) QueueAnchors(keys []wire.Hash, anchor editlog.Anchor) {
	for _, w := range s.anchorWrites(keys, anchor) {
		s.enqueue(*w)
	}
}

func (s *Store) anchorWrites(keys []wire.Hash, anchor editlog.Anchor) []*write {
	const upsert = `INSERT INTO anchors (id, conversation, edit, time) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET conversation = excluded.conversation, edit = excluded.edit, time = excluded.time`
	writes := make([]*write, len(keys))
	for i, key := range keys {
		st := bind(upsert, key.String(), anchor.Conversation, anchor.Newest.String(), nanos(s.options.Now()))
		writes[i] = &write{key: anchorKey(key), value: anchor, statements: []statement{st}}
	}
	return writes
}
