package router

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"effort/internal/router/policy"
	"effort/internal/router/record"
)

// Memory is a Store that lasts as long as the process and keeps no records. The zero value is ready.
// It serves replay, where the caller uses each record as it is returned.
type Memory struct {
	mu       sync.Mutex
	states   map[Key]State
	controls map[string]policy.Controls
	notes    map[string]memoryNote
}

type memoryNote struct {
	value   []byte
	expires time.Time
}

// Load implements Store.
func (m *Memory) Load(_ context.Context, key Key) (State, policy.Controls, error) {
	defer m.lock().Unlock()
	return m.states[key], m.controls[key.Conversation], nil
}

// State implements Store.
func (m *Memory) State(ctx context.Context, key Key) (State, error) {
	state, _, err := m.Load(ctx, key)
	return state, err
}

// SaveState implements Store.
func (m *Memory) SaveState(_ context.Context, key Key, state State) {
	defer m.lock().Unlock()
	m.states[key] = state
}

// SaveRecord implements Store.
func (m *Memory) SaveRecord(context.Context, record.Record) {}

// UpdateControls changes what the user has said about a conversation.
func (m *Memory) UpdateControls(_ context.Context, conversation string, change func(*policy.Controls)) error {
	defer m.lock().Unlock()
	controls := m.controls[conversation]
	change(&controls)
	m.controls[conversation] = controls
	return nil
}

// Note implements Store.
func (m *Memory) Note(_ context.Context, name string, now time.Time, into any) (bool, error) {
	defer m.lock().Unlock()
	note := m.notes[name]
	if note.value == nil || !note.expires.IsZero() && !note.expires.After(now) {
		return false, nil
	}
	return true, json.Unmarshal(note.value, into)
}

// SaveNote implements Store.
func (m *Memory) SaveNote(_ context.Context, name string, value any, expires time.Time) {
	if encoded, err := json.Marshal(value); err == nil {
		defer m.lock().Unlock()
		m.notes[name] = memoryNote{encoded, expires}
	}
}

// lock also makes the maps of a zero Memory.
func (m *Memory) lock() sync.Locker {
	m.mu.Lock()
	if m.states == nil {
		m.states, m.controls, m.notes = map[Key]State{}, map[string]policy.Controls{}, map[string]memoryNote{}
	}
	return &m.mu
}
