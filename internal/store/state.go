package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"effort/internal/router/policy"
	"effort/internal/store/row"
)

// knownLoops bounds what a process remembers for when the database cannot be read.
const knownLoops = 1024

// Load implements router.Store.
func (s *Store) Load(ctx context.Context, key row.Key) (row.State, policy.Controls, error) {
	pending := s.pendingControls(key.Conversation)
	// The queries are bounded already, and one that can be cancelled costs two goroutines.
	state, controls, err := s.load(context.WithoutCancel(ctx), key)
	known, isKnown := s.knownStates.Get(key)
	switch {
	case err != nil:
		state = known
		state.Unsaved = known.Unsaved || !isKnown
		controls, _ = s.knownControls.Get(key.Conversation)
	case known.Unsaved && state.Last.Record == "":
		// The conversation began while the database was out of reach.
		state = known
		state.Unsaved = false
	}
	if err == nil {
		s.knownControls.Add(key.Conversation, controls)
	}
	for _, change := range pending {
		change(&controls)
	}
	return state, controls, err
}

func (s *Store) load(ctx context.Context, key row.Key) (state row.State, controls policy.Controls, err error) {
	queued, isQueued := s.queued(key)
	const both = `SELECT
		(SELECT body FROM states WHERE conversation = $1 AND agent = $2),
		(SELECT body FROM controls WHERE conversation = $1)`
	var stateBody, controlsBody []byte
	err = s.query(ctx, bind(both, key.Conversation, key.Agent), func(r *sql.Rows) error {
		return r.Scan(&stateBody, &controlsBody)
	})
	switch {
	case err != nil:
	case isQueued:
		state = *queued.(*row.State)
	case stateBody == nil && key.Agent == "":
		state, err = s.stateFromTurns(ctx, key.Conversation)
	default:
		err = decode(stateBody, &state)
	}
	if err = cmp.Or(err, decode(controlsBody, &controls)); err != nil {
		return state, controls, s.explain(err)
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
	if s.knownStates.Add(key, state); state.Unsaved {
		return
	}
	now := s.options.Now().UnixNano()
	s.enqueue(write{key: key, value: &state, build: func() ([]statement, error) {
		body, err := json.Marshal(&state)
		return []statement{bind(upsert, key.Conversation, key.Agent, now, string(body))}, err
	}})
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
