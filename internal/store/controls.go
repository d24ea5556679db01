package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"effort/internal/router/policy"
)

// ErrPending wraps the failure of an update that holds in this process all the same.
var ErrPending = errors.New("not saved yet")

type (
	controlsKey    string
	controlsChange = func(*policy.Controls)
)

// UpdateControls changes what the user has said about a conversation, and commits that before it returns.
// No other update comes between the read and the write. Change may run more than once.
// Unless the store only inspects, an update that fails is ErrPending: Load applies it until it can be committed.
func (s *Store) UpdateControls(ctx context.Context, conversation string, change func(*policy.Controls)) error {
	s.controlling.Lock()
	defer s.controlling.Unlock()
	changes := append(slices.Clip(s.pendingControls(conversation)), change)
	later := write{key: controlsKey(conversation), value: changes, vital: true, commit: func(ctx context.Context) error {
		s.controlling.Lock()
		defer s.controlling.Unlock()
		return s.commitControls(ctx, conversation, s.pendingControls(conversation))
	}}
	return s.keepIfFailed(later, s.commitControls(ctx, conversation, changes))
}

// keepIfFailed queues the user's word after its commit has failed. A command that only inspects is about to exit.
func (s *Store) keepIfFailed(w write, err error) error {
	if err == nil || s.options.Inspect {
		return err
	}
	s.enqueue(w)
	return fmt.Errorf("%w, because %w", ErrPending, err)
}

func (s *Store) pendingControls(conversation string) []controlsChange {
	queued, _ := s.queued(controlsKey(conversation))
	changes, _ := queued.([]controlsChange)
	return changes
}

// commitControls needs s.controlling, and changes that include the pending ones.
func (s *Store) commitControls(ctx context.Context, conversation string, changes []controlsChange) error {
	err := s.commit(ctx, func(tx *sql.Tx) error { return updateControls(ctx, tx, conversation, changes) })
	if err == nil {
		s.queue.forget(controlsKey(conversation))
	}
	return err
}

func updateControls(ctx context.Context, tx *sql.Tx, conversation string, changes []controlsChange) error {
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
	for _, change := range changes {
		change(&controls)
	}
	body, err := json.Marshal(controls)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE controls SET body = $2 WHERE conversation = $1`, conversation, string(body))
	return err
}
