package report

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/store"
)

// Correction is what came of a user saying that a turn deserved another level.
type Correction struct {
	Conversation Conversation `json:"conversation"`
	Label        store.Label  `json:"label"`
	// Acts says that the next typed turn will want the label's level.
	Acts bool `json:"acts"`
}

// Correct labels the conversation's last typed turn and, in enforce mode, sets that level for the next.
func Correct(ctx context.Context, s *store.Store, c Conversation, deserved level.Level, now time.Time) (Correction, error) {
	start, err := s.LastTypedTurnStart(ctx, c.ID)
	if err != nil {
		return Correction{}, err
	}
	if start == nil {
		return Correction{}, fmt.Errorf("conversation %s has no typed turn to label: send it a prompt first", c.Short)
	}
	done := Correction{Conversation: c, Label: store.NewLabel(*start, deserved, store.ByUser, now), Acts: c.Mode == policy.Enforce}
	if err := s.SaveLabel(ctx, done.Label); err != nil || !done.Acts {
		return done, err
	}
	return done, s.UpdateControls(ctx, c.ID, func(controls *policy.Controls) {
		controls.Correction = policy.Correction{Level: deserved, At: now}
	})
}

// Text says what was kept, and what will happen next.
func (c Correction) Text() string {
	text := fmt.Sprintf("Labelled the last typed turn %s; it went out at %s.\n", c.Label.Level, levelName(c.Label.Sent))
	if c.Acts {
		return text + fmt.Sprintf("Your next prompt there asks for %s.\n", c.Label.Level)
	}
	return text + Clean(fmt.Sprintf("Only the label was kept, because the conversation is in %s mode. Corrections act after `effort mode enforce -c %s`.",
		cmp.Or(c.Conversation.Mode, policy.Off), c.Conversation.Short)) + "\n"
}
