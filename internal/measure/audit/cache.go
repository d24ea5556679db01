package audit

import (
	"cmp"
	"time"

	"effort/internal/catalog"
	"effort/internal/client/transcript"
	"effort/internal/router/level"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

// Why a request missed the cache. The first that fits is the cause.
const (
	CauseModel      = "model changed"
	CauseCompaction = "compaction"
	CauseIdle       = "idle too long"
	CauseLevel      = "level changed"
	CauseOther      = "unexplained"
)

// usualLifetime stands in for that of a model which the catalog lacks.
const usualLifetime = 5 * time.Minute

// loss is what a request had to cache again. It is zero for a hit and for a loop's first request.
type loss struct {
	cause   string
	tokens  int
	dollars float64
}

// cacheState is what a loop's last request left in the cache.
type cacheState struct {
	model, window string
	level         level.Level
	at            time.Time
	tokens        int
	lifetime      time.Duration
}

// advance moves on to a request, and returns what it lost.
func (c *cacheState) advance(model catalog.Model, st step.Step, request transcript.Request) loss {
	last, usage := *c, request.Outcome.Usage
	asked := time.Duration(request.Outcome.CacheSeconds) * time.Second
	*c = cacheState{st.Model, st.Wire.Window, st.ClientLevel, request.Time, usage.Prompt(), cmp.Or(asked, last.lifetime)}

	result, tokens := shift.Cache{Warm: last.tokens > 0, Measured: true, Tokens: last.tokens}.Result(usage)
	if result != shift.CacheMiss {
		return loss{}
	}
	lost := loss{CauseOther, tokens, c.price(model, usage, tokens)}
	switch {
	case c.model != last.model:
		lost.cause = CauseModel
	case c.window != last.window:
		lost.cause = CauseCompaction
	case c.at.Sub(last.at) > cmp.Or(last.lifetime, model.ShortLifetime, usualLifetime):
		lost.cause = CauseIdle
	case c.level != last.level:
		lost.cause = CauseLevel
	}
	return lost
}

// price returns the extra dollars for writing some of a prompt's tokens to the cache instead of reading them.
func (c *cacheState) price(model catalog.Model, usage step.Usage, tokens int) float64 {
	return catalog.Model{Price: model.OnTier(usage.Tier).PriceAt(usage.Prompt()), ShortLifetime: model.ShortLifetime}.RewriteCost(tokens, c.lifetime)
}
