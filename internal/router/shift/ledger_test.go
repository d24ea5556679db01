package shift

import (
	"testing"
	"time"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

var noon = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)

func ledgerAfter(outcome step.Outcome) Ledger {
	return Ledger{}.Open(model, step.Wire{Window: "w0", Bytes: 30_000}, level.High, noon).Settle(outcome)
}

func TestExpect(t *testing.T) {
	known := ledgerAfter(step.Outcome{Usage: step.Usage{Input: 10, CacheRead: 7990}, CacheSeconds: 300})
	unknown := ledgerAfter(step.Outcome{})
	for name, c := range map[string]struct {
		ledger Ledger
		model  catalog.Model
		wire   step.Wire
		idle   time.Duration
		tokens int // zero for cold
	}{
		"first request":                  {Ledger{}, model, step.Wire{Fresh: true}, 0, 0},
		"history never seen":             {Ledger{}, model, step.Wire{Bytes: 9000}, 0, 3000},
		"inside the lifetime":            {known, model, step.Wire{Window: "w0"}, 5 * time.Minute, 8000},
		"expired":                        {known, model, step.Wire{}, 6 * time.Minute, 0},
		"compacted":                      {known, model, step.Wire{Window: "w1"}, 0, 0},
		"another model":                  {known, catalog.Model{ID: "other"}, step.Wire{}, 0, 0},
		"unknown usage and lifetime":     {unknown, model, step.Wire{}, 59 * time.Minute, 10_000},
		"beyond the longest lifetime":    {unknown, model, step.Wire{}, 61 * time.Minute, 0},
		"renewed by a side request":      {known.Renew("m", step.Usage{CacheRead: 8000}, noon.Add(4*time.Minute)), model, step.Wire{}, 8 * time.Minute, 8000},
		"not by one with another prefix": {known.Renew("m", step.Usage{Input: 300}, noon.Add(4*time.Minute)), model, step.Wire{}, 8 * time.Minute, 0},
	} {
		got := c.ledger.Expect(c.model, c.wire, noon.Add(c.idle))
		if got.Tokens != c.tokens || got.Warm != (c.tokens > 0) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestResult(t *testing.T) {
	warm := Cache{Warm: true, Tokens: 100_000, Measured: true}
	for name, c := range map[string]struct {
		cache    Cache
		usage    step.Usage
		want     CacheResult
		recached int
	}{
		"95% read":             {warm, step.Usage{CacheRead: 95_000, CacheWrite: 9000}, CacheHit, 0},
		"under 95%":            {warm, step.Usage{CacheRead: 94_000, CacheWrite: 9000}, CacheMiss, 6000},
		"under 2,000 short":    {Cache{Warm: true, Tokens: 3000, Measured: true}, step.Usage{CacheRead: 1001, Input: 2500}, CacheHit, 0},
		"a shorter prompt":     {warm, step.Usage{CacheRead: 40_000, Input: 100}, CacheHit, 0},
		"expiry not ruled out": {Cache{Warm: true, Tokens: 9000, Measured: true, MayHaveExpired: true}, step.Usage{Input: 9500}, CacheCold, 0},
		"nothing cached":       {Cache{}, step.Usage{Input: 9000}, CacheCold, 0},
		"no usage":             {warm, step.Usage{}, "", 0},
	} {
		if got, recached := c.cache.Result(c.usage); got != c.want || recached != c.recached {
			t.Errorf("%s: %q, %d", name, got, recached)
		}
	}
}
