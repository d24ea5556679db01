package store

import (
	"context"
	"database/sql"
	"time"

	"effort/internal/router/record"
	"effort/internal/router/step"
)

// Conversation is one that has records.
type Conversation struct {
	ID     string `json:"id"`
	Client string `json:"client"`
	Dir    string `json:"dir,omitempty"`
	// Active is the time of its latest request.
	Active time.Time `json:"active"`
}

// Conversations returns them all, the most recently active first.
func (s *Store) Conversations(ctx context.Context) (all []Conversation, err error) {
	err = s.flushAndQuery(ctx, bind(`SELECT id, client, dir, active FROM conversations ORDER BY era DESC, active DESC, id`), func(row *sql.Rows) error {
		c, err := scanConversation(row)
		all = append(all, c)
		return err
	})
	return all, err
}

// scanConversation reads a row's first four columns, and any others into more.
func scanConversation(row *sql.Rows, more ...any) (c Conversation, err error) {
	var active int64
	err = row.Scan(append([]any{&c.ID, &c.Client, &c.Dir, &active}, more...)...)
	c.Active = time.Unix(0, active)
	return c, err
}

// LastRequest returns the latest request of a conversation's main loop, or nil if there is none.
func (s *Store) LastRequest(ctx context.Context, conversation string) (*record.Record, error) {
	return s.latest(ctx, `loop = $2`, conversation, step.Main)
}

// LastTurnStart returns the first request of a conversation's latest turn, or nil if there is none.
func (s *Store) LastTurnStart(ctx context.Context, conversation string) (*record.Record, error) {
	return s.latest(ctx, `starts_turn`, conversation)
}

// LastTypedTurnStart is LastTurnStart without the turns that a notification started.
func (s *Store) LastTypedTurnStart(ctx context.Context, conversation string) (*record.Record, error) {
	return s.latest(ctx, `starts_turn AND kind = $2`, conversation, step.Prompt)
}

func (s *Store) latest(ctx context.Context, condition string, args ...any) (*record.Record, error) {
	_ = s.Flush(ctx) // What is committed is still worth reading.
	query := `SELECT body FROM records WHERE conversation = $1 AND ` + condition + ` ORDER BY ` + newestFirst + ` LIMIT 1`
	found, err := bodies[record.Record](ctx, s, bind(query, args...))
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}
