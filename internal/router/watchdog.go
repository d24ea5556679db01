package router

import (
	"context"
	"time"

	"effort/internal/router/record"
	"effort/internal/router/shift"
)

const (
	// WatchdogPrefix starts the names of the notes that hold a Watchdog, one for each model and account.
	WatchdogPrefix = "watchdog/"

	watchdogMisses = 2
	watchdogLasts  = 24 * time.Hour
)

// Watchdog counts the cache misses in a row that came right behind in-band changes on one model.
type Watchdog struct {
	Model  string    `json:"model"`
	Misses int       `json:"misses"`
	Until  time.Time `json:"until"`
}

// Tripped reports whether the model's in-band changes are priced as rewrites.
func (w Watchdog) Tripped() bool { return w.Misses >= watchdogMisses }

func watchdogNote(rec record.Record) string { return WatchdogPrefix + rec.Model + "/" + rec.Account }

func (r *Router) inBandLosesCache(ctx context.Context, rec record.Record) bool {
	return readNote[Watchdog](ctx, r, watchdogNote(rec), rec.Time).Tripped()
}

// watch counts a miss behind an in-band change, and lets a hit behind one clear the count.
func (r *Router) watch(ctx context.Context, rec record.Record) {
	if rec.Delivery != shift.InBand || rec.Cache != shift.CacheHit && rec.Cache != shift.CacheMiss {
		return
	}
	misses := readNote[Watchdog](ctx, r, watchdogNote(rec), rec.Time).Misses
	switch {
	case rec.Cache == shift.CacheMiss:
		misses++
	case misses == 0 || misses >= watchdogMisses:
		return
	default:
		misses = 0
	}
	until := rec.Time.Add(watchdogLasts)
	r.Store.SaveNote(ctx, watchdogNote(rec), Watchdog{Model: rec.Model, Misses: misses, Until: until}, until)
}
