package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"time"
)

type noteKey string

type note struct {
	body    []byte
	expires int64
}

// Note implements router.Store.
func (s *Store) Note(ctx context.Context, name string, now time.Time, into any) (bool, error) {
	found, err := s.note(ctx, noteKey(name))
	if err != nil || found.body == nil || found.expires <= now.UnixNano() {
		return false, err
	}
	return true, json.Unmarshal(found.body, into)
}

func (s *Store) note(ctx context.Context, key noteKey) (found note, err error) {
	if queued, ok := s.queued(key); ok {
		return queued.(note), nil
	}
	err = s.queryPatiently(ctx, bind(`SELECT body, expires FROM notes WHERE name = $1`, string(key)), func(row *sql.Rows) error {
		return row.Scan(&found.body, &found.expires)
	})
	return found, err
}

// SaveNote implements router.Store.
func (s *Store) SaveNote(_ context.Context, name string, value any, expires time.Time) {
	const upsert = `INSERT INTO notes (name, expires, body) VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET expires = excluded.expires, body = excluded.body`
	body, ok := s.encode(value)
	if !ok {
		return
	}
	saved := note{body: []byte(body), expires: math.MaxInt64}
	if !expires.IsZero() {
		saved.expires = nanos(expires)
	}
	s.enqueue(write{key: noteKey(name), value: saved, statements: []statement{bind(upsert, name, saved.expires, body)}})
}

// Notes returns, by name, the notes that start with prefix and outlast now.
func (s *Store) Notes(ctx context.Context, prefix string, now time.Time) (map[string]json.RawMessage, error) {
	const matching = `SELECT name, body FROM notes WHERE substr(name, 1, length($1)) = $1 AND expires > $2`
	notes := map[string]json.RawMessage{}
	err := s.flushAndQuery(ctx, bind(matching, prefix, nanos(now)), func(row *sql.Rows) error {
		var name string
		var body []byte
		err := row.Scan(&name, &body)
		notes[name] = body
		return err
	})
	return notes, err
}
