package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"effort/internal/router/policy"
	"effort/internal/store/row"
)

// Load implements router.Store.
func (s *Store) Load(ctx context.Context, key row.Key) (row.State, policy.Controls, error) {
	queued, isQueued := s.queued(key)
	const both = `SELECT
		(SELECT body FROM states WHERE conversation = $1 AND agent = $2),
		(SELECT body FROM controls WHERE conversation = $1)`
	var stateBody, controlsBody []byte
	// The query is bounded already, and one that can be cancelled costs two goroutines.
	err := s.query(context.WithoutCancel(ctx), bind(both, key.Conversation, key.Agent), func(r *sql.Rows) error {
		return r.Scan(&stateBody, &controlsBody)
	})
	if err != nil {
		return row.State{}, policy.Controls{}, err
	}
	var state row.State
	var controls policy.Controls
	if isQueued {
		state, stateBody = *queued.(*row.State), nil
	}
	if err := errors.Join(decode(stateBody, &state), decode(controlsBody, &controls)); err != nil {
		return row.State{}, policy.Controls{}, s.explain(err)
	}
	return state, controls, nil
}

// State implements router.Store.
func (s *Store) State(ctx context.Context, key row.Key) (row.State, error) {
	if queued, ok := s.queued(key); ok {
		return *queued.(*row.State), nil
	}
	state, _, err := s.Load(ctx, key)
	return state, err
}

// SaveState implements router.Store.
func (s *Store) SaveState(_ context.Context, key row.Key, state row.State) {
	const upsert = `INSERT INTO states (conversation, agent, updated, body) VALUES ($1, $2, $3, $4)
		ON CONFLICT (conversation, agent) DO UPDATE SET updated = excluded.updated, body = excluded.body`
	now := s.options.Now().UnixNano()
	s.enqueue(write{key: key, value: &state, build: func() ([]statement, error) {
		body, err := json.Marshal(&state)
		return []statement{bind(upsert, key.Conversation, key.Agent, now, string(body))}, err
	}})
}

// UpdateControls changes what the user has said about a conversation, and commits that before it returns.
// No other update comes between the read and the write. Change may run more than once.
func (s *Store) UpdateControls(ctx context.Context, conversation string, change func(*policy.Controls)) error {
	return s.commit(ctx, func(tx *sql.Tx) error { return updateControls(ctx, tx, conversation, change) })
}

func updateControls(ctx context.Context, tx *sql.Tx, conversation string, change func(*policy.Controls)) error {
	// Reading through an upsert locks the row even where a transaction does not lock the whole database.
	const claim = `INSERT INTO controls (conversation, body) VALUES ($1, '{}')
		ON CONFLICT (conversation) DO UPDATE SET body = controls.body RETURNING body`
	var body []byte
	if err := tx.QueryRowContext(ctx, claim, conversation).Scan(&body); err != nil {
		return err
	}
	var controls policy.Controls
	if err := decode(body, &controls); err != nil {
		return err
	}
	change(&controls)
	body, err := json.Marshal(controls)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE controls SET body = $2 WHERE conversation = $1`, conversation, string(body))
	return err
}

// decode reads a stored JSON value. No value leaves into as it is.
func decode(body []byte, into any) error {
	if body == nil {
		return nil
	}
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	return nil
}
