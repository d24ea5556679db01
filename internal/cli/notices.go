package cli

import (
	"context"
	"fmt"
	"time"

	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/store"
	"effort/internal/view/report"
)

// billNotice says what enforce mode will do to the bill, the first time that it is about to run under its goal.
// Usual is the user's level, or Unset when it is not known.
func billNotice(ctx context.Context, cfg *config.Config, s *store.Store, usual level.Level) (notice report.BillNotice, first bool) {
	settings := cfg.Policy()
	if settings.Mode != policy.Enforce {
		return notice, false
	}
	note, now := report.BillNote(settings.Goal), time.Now()
	// A store that cannot answer makes the notice repeat, which is the safer mistake.
	if shown, err := s.Note(ctx, note, now, new(time.Time)); shown && err == nil {
		return notice, false
	}
	s.SaveNote(ctx, note, now, time.Time{})
	return report.ExplainBill(settings, usual), true
}

// trialNotices explains a trial, the first time that it is about to run at its share.
func trialNotices(ctx context.Context, cfg *config.Config, s *store.Store) []string {
	share := config.Trial.Get(cfg)
	switch {
	case share == 0:
		return nil
	case config.Mode.Get(cfg) != policy.Enforce:
		return []string{"the trial runs only in enforce mode: add --mode enforce, or run `effort mode enforce`"}
	}
	note, now := fmt.Sprint("trial-notice/", share), time.Now()
	if shown, err := s.Note(ctx, note, now, new(time.Time)); shown || err != nil {
		return nil
	}
	notice, err := report.ExplainTrial(ctx, report.Input{Config: cfg, Store: s, Now: now})
	if err != nil {
		return nil
	}
	s.SaveNote(ctx, note, now, time.Time{})
	return []string{notice}
}
