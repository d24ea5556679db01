// Package followup sends a turn back to work when the user's check fails after it.
package followup

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"effort/internal/config"
	"effort/internal/router"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/step"
	"effort/internal/solve/check"
	"effort/internal/store"
)

// noteLasts outlasts the wait for a follow-up's own record, which then takes the note's place.
const noteLasts = 24 * time.Hour

// Next runs the user's check after a turn that edited files, and returns the text of the one follow-up that a
// typed turn may have, or nothing. An empty dir stands for the one that the turn began in. The error is for the user.
func Next(ctx context.Context, cfg *config.Config, s *store.Store, conversation, dir string) (string, error) {
	if !config.FollowUp.Get(cfg) {
		return "", nil
	}
	turn, owed, err := owedTo(ctx, cfg, s, conversation)
	if err != nil || !owed {
		return "", err
	}
	c := check.Check{Command: config.CheckCommand.Get(cfg), Timeout: config.CheckTimeout.Get(cfg)}
	if c.Command == "" {
		return "", fmt.Errorf("follow_up is on, but there is no check: set check in %s", cfg.Paths.Config)
	}
	result, err := c.Probe(ctx, cmp.Or(dir, turn.Dir))
	if err != nil || result.Passed {
		return "", err
	}
	// The user may have moved on while the check ran.
	if latest, owed, err := owedTo(ctx, cfg, s, conversation); err != nil || !owed || latest.ID != turn.ID {
		return "", err
	}
	s.SaveNote(ctx, noteOf(turn), true, time.Now().Add(noteLasts))
	return "The work is not done yet. " + c.Report(result), nil
}

// owedTo returns the first request of the latest typed turn, and whether that turn may have a follow-up.
func owedTo(ctx context.Context, cfg *config.Config, s *store.Store, conversation string) (turn record.Record, owed bool, err error) {
	_, controls, err := s.Load(ctx, router.Key{Conversation: conversation})
	if err != nil || controls.ModeUnder(cfg.Policy()) != policy.Enforce {
		return turn, false, err
	}
	for rec, err := range s.Records(ctx, store.Filter{Conversation: conversation}) {
		if err != nil {
			return turn, false, err
		}
		if rec.StartsTurn() && rec.Kind == step.Prompt {
			turn, owed = rec, !rec.FollowUp
		}
	}
	if !owed {
		return turn, false, nil
	}
	given, err := s.Note(ctx, noteOf(turn), time.Now(), new(bool))
	return turn, !given, err
}

func noteOf(turn record.Record) string { return "follow-up/" + turn.ID }
