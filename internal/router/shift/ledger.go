package shift

import (
	"cmp"
	"time"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

const (
	// bytesPerToken errs on the side of more tokens, and so of a higher price.
	bytesPerToken = 3
	// longestLifetime stands in for a model whose cache lifetimes are not known.
	longestLifetime = 24 * time.Hour
	// assumedTokens sizes a warm history of which neither usage nor the body's size is known.
	assumedTokens = 100_000

	hitShare     = 0.95
	missShortage = 2000
)

// Ledger is what one loop's last request left in the provider's cache.
type Ledger struct {
	Model  string `json:"model,omitempty"`
	Window string `json:"window,omitempty"`
	// At is when the request started, which is when a cache's lifetime starts.
	At time.Time `json:"at,omitzero"`
	// Lifetime is zero when it is not known.
	Lifetime time.Duration `json:"lifetime,omitempty"`
	// Tokens is the whole prompt as the reply reported it. When it reported none, Bytes sizes the prompt.
	Tokens int `json:"tokens,omitempty"`
	Bytes  int `json:"bytes,omitempty"`
	// Tier is the service tier of the last reply that reported its usage.
	Tier string `json:"tier,omitempty"`
	// Level is the one that the door was told to send. A client that caps it would cap it again.
	Level level.Level `json:"level,omitzero"`
}

// Cache is what a request can expect to find in the provider's cache.
type Cache struct {
	Warm bool `json:"warm"`
	// Tokens is the size of the cached prompt, and Measured says that a reply reported it.
	Tokens   int  `json:"tokens,omitempty"`
	Measured bool `json:"measured,omitempty"`
	// MayHaveExpired says that Warm rests on the longest lifetime, since the real one is not known.
	MayHaveExpired bool          `json:"may_have_expired,omitempty"`
	Lifetime       time.Duration `json:"-"`
	// Tier is the service tier on which the prompt would be written again.
	Tier string `json:"-"`
}

// Expect returns the cache that a request will find. What is not known counts as warm.
func (l Ledger) Expect(model catalog.Model, wire step.Wire, now time.Time) Cache {
	lifetime := cmp.Or(l.Lifetime, model.LongLifetime, longestLifetime)
	estimate := cmp.Or(max(wire.Bytes, l.Bytes)/bytesPerToken, assumedTokens)
	idle := now.Sub(l.At)
	cold := wire.Fresh || !l.At.IsZero() && (l.Model != model.ID || l.compacted(wire) || idle > lifetime)
	switch {
	case cold && !wire.Prewarmed:
		return Cache{}
	case cold || l.At.IsZero():
		return Cache{Warm: true, Tokens: estimate, MayHaveExpired: true, Lifetime: lifetime}
	}
	return Cache{
		Warm:           true,
		Tokens:         cmp.Or(l.Tokens, estimate),
		Measured:       l.Tokens > 0,
		MayHaveExpired: l.Lifetime == 0 && idle > model.ShortLifetime,
		Lifetime:       lifetime,
		Tier:           l.Tier,
	}
}

func (l Ledger) compacted(wire step.Wire) bool { return wire.Window != "" && wire.Window != l.Window }

// Fork returns the ledger for a conversation that branches off. The branch may be from before a change of
// model or a compaction, and then nothing is known of its cache.
func (l Ledger) Fork(modelID string, wire step.Wire) Ledger {
	if l.Model != modelID || l.compacted(wire) {
		return Ledger{}
	}
	return l
}

// Open returns the ledger once a request has left at the level sent. If no outcome ever follows, the
// cache still counts as warm.
func (l Ledger) Open(model catalog.Model, wire step.Wire, sent level.Level, now time.Time) Ledger {
	opened := Ledger{Model: model.ID, Window: cmp.Or(wire.Window, l.Window), At: now, Bytes: cmp.Or(wire.Bytes, l.Bytes), Level: sent}
	if l.Model == model.ID {
		opened.Lifetime, opened.Tier = l.Lifetime, l.Tier
	}
	return opened
}

// Settle returns the ledger with what the request's outcome showed.
func (l Ledger) Settle(outcome step.Outcome) Ledger {
	if outcome.Withdrawn != "" {
		l.Level = outcome.Sent.Or(l.Level)
	}
	if l.Tokens = outcome.Usage.Prompt(); l.Tokens > 0 {
		l.Tier = outcome.Usage.Tier
	}
	l.Bytes = cmp.Or(outcome.Bytes, l.Bytes)
	l.Lifetime = cmp.Or(time.Duration(outcome.CacheSeconds)*time.Second, l.Lifetime)
	return l
}

// Renew returns the ledger after a side request, which keeps the cache alive if it read from it.
func (l Ledger) Renew(modelID string, usage step.Usage, started time.Time) Ledger {
	shared := usage.Prompt() == 0 || usage.CacheRead*2 >= l.Tokens
	if l.Model == modelID && shared && started.After(l.At) {
		l.At = started
	}
	return l
}

// CacheResult says how a request fared in the cache. It is empty when the reply reported no usage.
type CacheResult string

// A request is CacheCold when there was nothing to read, or when expiry cannot be ruled out.
const (
	CacheHit  CacheResult = "hit"
	CacheMiss CacheResult = "miss"
	CacheCold CacheResult = "cold"
)

// Result compares a reply's usage with what was expected. For a miss it also counts the tokens cached again.
func (c Cache) Result(usage step.Usage) (result CacheResult, recached int) {
	switch {
	case usage.Prompt() == 0:
		return "", 0
	case !c.Warm:
		return CacheCold, 0
	case !c.Measured && usage.CacheRead*2 >= usage.Prompt():
		return CacheHit, 0
	case !c.Measured:
		return CacheCold, 0
	}
	expected := min(usage.Prompt(), c.Tokens)
	shortage := expected - usage.CacheRead
	switch {
	case float64(usage.CacheRead) >= hitShare*float64(expected) || shortage < missShortage:
		return CacheHit, 0
	case c.MayHaveExpired:
		return CacheCold, 0
	default:
		return CacheMiss, shortage
	}
}
