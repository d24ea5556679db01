package report

import (
	"context"
	"errors"
	"fmt"
	"os"

	"effort/internal/config"
	"effort/internal/store"
)

type storeHealth struct {
	Path     string `json:"path"`
	Exists   bool   `json:"exists"`
	Healthy  bool   `json:"healthy"`
	Bytes    int64  `json:"bytes"`
	KeepDays int    `json:"keep_days"`
	Dropped  int    `json:"dropped_writes"`
}

func storeSection(ctx context.Context, in StatusInput) (any, []Line, error) {
	s := in.Conversations.Store
	health := storeHealth{Path: s.Path(), KeepDays: config.KeepDays.Get(in.Config)}
	for _, name := range []string{s.Path(), s.Path() + "-wal"} {
		if info, err := os.Stat(name); err == nil {
			health.Exists, health.Bytes = true, health.Bytes+info.Size()
		}
	}
	err := s.Check(ctx)
	size := fmt.Sprintf("%.1f MB, ", float64(health.Bytes)/1e6)
	if s.Shared() {
		health.Exists, size = err == nil, ""
	}
	if errors.Is(err, store.ErrAbsent) {
		health.Healthy = true
		return health, labelled("Records", s.Path()+" (the first run creates it)"), nil
	}
	if err == nil {
		health.Dropped, err = s.Dropped(ctx)
	}
	if err != nil {
		return health, labelled("Records", s.Path()+" (not working: see the problem above)"), err
	}

	health.Healthy = true
	kept := "for good"
	if health.KeepDays > 0 {
		kept = count(health.KeepDays, "day")
	}
	texts := []string{fmt.Sprintf("%s (healthy, %skept %s)", s.Path(), size, kept)}
	if health.Dropped > 0 {
		texts = append(texts, fmt.Sprintf("%s could not be stored, so the log has gaps: see %s", count(health.Dropped, "write"), in.Config.Paths.Log()))
	}
	return health, labelled("Records", texts...), nil
}

// StoreNotice tells the user that routing goes on without the store.
func StoreNotice(err error) string {
	return fmt.Sprintf("only the levels that you ask for are set while %v", err)
}
