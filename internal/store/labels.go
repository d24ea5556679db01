package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/record"
)

// ByUser is the labeller of the labels that the user gives.
const ByUser = "user"

// Label says which level a typed turn deserved. It outlives the turn's records.
type Label struct {
	// Record is the ID of the turn's first request.
	Record       string      `json:"record"`
	Conversation string      `json:"conversation"`
	Labeller     string      `json:"labeller"`
	Time         time.Time   `json:"time"`
	Level        level.Level `json:"level"`
	// Sent, Prompt and PromptHash are the record's.
	Sent       level.Level `json:"sent"`
	Prompt     string      `json:"prompt,omitempty"`
	PromptHash string      `json:"prompt_hash,omitempty"`
	// Verdict is nil when no classifier judged the turn.
	*classify.Verdict
}

// NewLabel labels the turn that the record starts.
func NewLabel(start record.Record, deserved level.Level, labeller string, now time.Time) Label {
	return Label{
		Record: start.ID, Conversation: start.Conversation, Labeller: labeller, Time: now, Level: deserved,
		Sent: start.Sent, Prompt: start.Prompt, PromptHash: start.PromptHash, Verdict: start.Verdict,
	}
}

type labelKey struct{ record, labeller string }

// SaveLabel commits a label, in place of any that its labeller gave the same turn. It can be ErrPending.
func (s *Store) SaveLabel(ctx context.Context, label Label) error {
	const upsert = `INSERT INTO labels (record, labeller, time, conversation, level, classifier, version, body)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (record, labeller) DO UPDATE SET time = excluded.time, level = excluded.level,
			classifier = excluded.classifier, version = excluded.version, body = excluded.body`
	body, err := json.Marshal(label)
	if err != nil {
		return err
	}
	var verdict classify.Verdict
	if label.Verdict != nil {
		verdict = *label.Verdict
	}
	w := write{key: labelKey{label.Record, label.Labeller}, vital: true, statements: []statement{
		bind(upsert, label.Record, label.Labeller, nanos(label.Time), label.Conversation, label.Level, verdict.Classifier, verdict.Version, string(body)),
	}}
	s.queue.forget(w.key)
	return s.keepIfFailed(w, s.commitWrites(ctx, []*write{&w}, false))
}

// Labels returns every label, oldest first.
func (s *Store) Labels(ctx context.Context) ([]Label, error) {
	return bodies[Label](ctx, s, bind(`SELECT body FROM labels ORDER BY time, record, labeller`))
}

// DeleteLabels deletes labels for good. The next pruning rewrites the file without their text.
func (s *Store) DeleteLabels(ctx context.Context, labels []Label) error {
	return s.commit(ctx, func(tx *sql.Tx) error {
		for _, label := range labels {
			s.queue.forget(labelKey{label.Record, label.Labeller})
			if _, err := tx.ExecContext(ctx, `DELETE FROM labels WHERE record = $1 AND labeller = $2`, label.Record, label.Labeller); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, addToCounter, unrewritten, 1)
		return err
	})
}
