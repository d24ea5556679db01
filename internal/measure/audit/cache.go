package audit

import (
	"cmp"
	"time"

	"effort/internal/catalog"
	"effort/internal/client/transcript"
	"effort/internal/measure/advice"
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
	CauseTools      = "tools or system prompt changed"
	// CauseShortened is mostly a client that drops earlier reasoning when a turn starts.
	CauseShortened = "history shortened"
	// CauseResent is a miss at a new prompt, where a client rebuilds the history and may not do so byte for byte.
	CauseResent = "history re-sent at a prompt"
	// CauseProvider is a miss inside a turn, on a cache that the provider keeps only as best it can.
	CauseProvider = "provider's miss within a turn"
	CauseOther    = "unexplained"
)

// shortened is how many tokens a history must lack to count as cut.
const shortened = 500

// loss is what a request had to cache again. It is zero for a hit and for a loop's first request.
type loss struct {
	cause   string
	tokens  int
	dollars float64
}

// cacheState is what a loop's last request left in the cache.
type cacheState struct {
	model, window  string
	level          level.Level
	at             time.Time
	tokens, output int
	lifetime       time.Duration
	// hadRead says that the loop has had a cache at all.
	hadRead bool
}

// advance moves on to a request, and returns what it lost.
func (c *cacheState) advance(model catalog.Model, st step.Step, request transcript.Request) loss {
	last, usage := *c, request.Outcome.Usage
	asked := time.Duration(request.Outcome.CacheSeconds) * time.Second
	*c = cacheState{st.Model, st.Wire.Window, st.ClientLevel, request.Time, usage.Prompt(), usage.Output, cmp.Or(asked, last.lifetime), last.hadRead || usage.CacheRead > 0}

	result, tokens := shift.Cache{Warm: last.tokens > 0, Measured: true, Tokens: last.tokens}.Result(usage)
	if result != shift.CacheMiss {
		return loss{}
	}
	lost := loss{CauseOther, tokens, c.price(model, usage, tokens)}
	// Where writes are not reported, the provider caches by itself and promises nothing.
	automatic := usage.CacheWrite == 0 && last.hadRead
	switch {
	case c.model != last.model:
		lost.cause = CauseModel
	case c.window != last.window:
		lost.cause = CauseCompaction
	case c.at.Sub(last.at) > cmp.Or(last.lifetime, model.ShortLifetime, advice.UsualLifetime):
		lost.cause = CauseIdle
	case c.level != last.level:
		lost.cause = CauseLevel
	case request.Retooled:
		lost.cause = CauseTools
	case c.tokens < last.tokens-shortened, automatic && st.HasNewInput() && c.tokens < last.tokens+last.output-shortened:
		lost.cause = CauseShortened
	case st.HasNewInput():
		lost.cause = CauseResent
	case automatic:
		lost.cause = CauseProvider
	}
	return lost
}

// price returns the extra dollars for writing some of a prompt's tokens to the cache instead of reading them.
func (c *cacheState) price(model catalog.Model, usage step.Usage, tokens int) float64 {
	return catalog.Model{Price: model.OnTier(usage.Tier).PriceAt(usage.Prompt()), ShortLifetime: model.ShortLifetime}.RewriteCost(tokens, c.lifetime)
}
