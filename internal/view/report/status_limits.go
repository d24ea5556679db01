package report

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"effort/internal/router"
	"effort/internal/router/step"
	"effort/internal/store"
	"effort/internal/wire"
)

// AccountLimit is the use of one of an account's windows, at its last reply.
type AccountLimit struct {
	Account string `json:"account"`
	step.RateLimit
}

// Limits returns the windows that have not reset yet.
func Limits(ctx context.Context, s *store.Store, now time.Time) ([]AccountLimit, error) {
	limits := []AccountLimit{}
	err := eachNote(ctx, s, router.QuotaPrefix, now, func(account string, windows []step.RateLimit) {
		for _, limit := range windows {
			if limit.ResetsAt.After(now) {
				limits = append(limits, AccountLimit{account, limit})
			}
		}
	})
	return limits, err
}

func rateLimitsSection(ctx context.Context, in StatusInput) (any, []Line, error) {
	now, texts := in.Conversations.Now, []string{}
	limits, err := Limits(ctx, in.Conversations.Store, now)
	for _, limit := range limits {
		text := fmt.Sprintf("%s: %.0f%% of the %s window used at the last reply, about %s left to run",
			limit.Account, limit.UsedPercent, strings.ReplaceAll(limit.Window, "_", "-"), span(limit.ResetsAt.Sub(now)))
		if limit.UsedPercent >= router.QuotaNearPercent {
			text += "; automatic raises are stopped"
		}
		texts = append(texts, text)
	}
	return limits, labelled("Rate limits", texts...), err
}

func watchdogsSection(ctx context.Context, in StatusInput) (any, []Line, error) {
	tripped, texts := []router.Watchdog{}, []string{}
	err := eachNote(ctx, in.Conversations.Store, router.WatchdogPrefix, in.Conversations.Now, func(_ string, watchdog router.Watchdog) {
		if watchdog.Tripped() {
			tripped = append(tripped, watchdog)
			texts = append(texts, fmt.Sprintf("%s lost the cache after %d changes of level in a row, so for another %s its level changes only where that is cheap",
				watchdog.Model, watchdog.Misses, span(watchdog.Until.Sub(in.Conversations.Now))))
		}
	})
	return tripped, labelled("Warning", texts...), err
}

// eachNote visits the live notes under a prefix, in the order of the rest of their names.
func eachNote[T any](ctx context.Context, s *store.Store, prefix string, now time.Time, visit func(name string, value T)) error {
	notes, err := s.Notes(ctx, prefix, now)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(notes)) {
		var value T
		if err := json.Unmarshal(notes[name], &value); err != nil {
			return fmt.Errorf("read the note %q: %w", name, err)
		}
		visit(strings.TrimPrefix(name, prefix), value)
	}
	return nil
}

func pausesSection(ctx context.Context, in StatusInput) (any, []Line, error) {
	pauses, texts := []wire.Pause{}, []string{}
	err := eachNote(ctx, in.Conversations.Store, wire.PausePrefix, in.Conversations.Now, func(_ string, pause wire.Pause) {
		pauses = append(pauses, pause)
		texts = append(texts, fmt.Sprintf("the provider refused a request to %s that effort had changed (%s), so it makes no such change for another %s",
			pause.Model, pause.Kind, span(pause.Until.Sub(in.Conversations.Now))))
	})
	return pauses, labelled("Paused", texts...), err
}
