package router

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"effort/internal/policy"
	"effort/internal/record"
)

// Memory is a Store that lasts as long as the process and keeps no records. The zero value is ready.
// It serves replay, where the caller uses each record as it is returned.
type Memory struct {
	states, controls, notes sync.Map
}

type memoryNote struct {
	value   []byte
	expires time.Time
}

// Load implements Store.
func (m *Memory) Load(_ context.Context, key Key) (State, policy.Controls, error) {
	return loadAs[State](&m.states, key), loadAs[policy.Controls](&m.controls, key.Conversation), nil
}

// SaveState implements Store.
func (m *Memory) SaveState(_ context.Context, key Key, state State) { m.states.Store(key, state) }

// SaveRecord implements Store.
func (m *Memory) SaveRecord(context.Context, record.Record) {}

// UpdateControls changes what the user has said about a conversation.
func (m *Memory) UpdateControls(_ context.Context, conversation string, change func(*policy.Controls)) error {
	controls := loadAs[policy.Controls](&m.controls, conversation)
	change(&controls)
	m.controls.Store(conversation, controls)
	return nil
}

// Note implements Store.
func (m *Memory) Note(_ context.Context, name string, now time.Time, into any) (bool, error) {
	note := loadAs[memoryNote](&m.notes, name)
	if note.value == nil || !note.expires.IsZero() && !note.expires.After(now) {
		return false, nil
	}
	return true, json.Unmarshal(note.value, into)
}

// SaveNote implements Store.
func (m *Memory) SaveNote(_ context.Context, name string, value any, expires time.Time) {
	if encoded, err := json.Marshal(value); err == nil {
		m.notes.Store(name, memoryNote{encoded, expires})
	}
}

func loadAs[T any](m *sync.Map, key any) T {
	stored, _ := m.Load(key)
	value, _ := stored.(T)
	return value
}
