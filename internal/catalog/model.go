package catalog

import (
	"cmp"
	"maps"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

// InBand says when a change of effort placed inside the history takes effect.
type InBand string

// A model with no InBand value takes its effort at the top level only.
const (
	// WithInput acts only on a request that carries new user input.
	WithInput InBand = "with-input"
	// AnyStep acts on the next reply, inside a tool loop too.
	AnyStep InBand = "any-step"
)

// Source says where the facts about a model come from.
type Source string

// The user's config wins over an update, and an update over older built-in data.
const (
	BuiltIn    Source = "built-in"
	Updated    Source = "update"
	Configured Source = "config"
	Assumed    Source = "assumed"
)

// Model is what the router knows about one model on one day.
type Model struct {
	// ID is the name as the request gave it.
	ID       string
	Provider string
	// Known is false for a model that is not listed and has no line. Only ID is then set.
	Known  bool
	Source Source
	// AssumedFrom names the earlier model of the line whose price stands in, and whose other facts do too
	// where Source gave none.
	AssumedFrom string
	// Levels is empty for a model that takes no effort.
	Levels  []level.Level
	Default level.Level
	// Ladder is nil for a model that has no rungs of its own. See Rungs.
	Ladder []level.Level
	InBand InBand
	// InBandAssumed says that InBand comes from the model's line, so a client may not know of it.
	InBandAssumed bool
	// PrefixCheck says that signed thinking is refused after a change to the history before it.
	PrefixCheck bool
	// MinBudget and MaxBudget bound a thinking budget in tokens. Both are zero where the model takes none.
	MinBudget, MaxBudget int
	// Window is the size of the context in tokens, or zero when it is not known.
	Window int
	// Clients holds where a client differs from the API, by its name in step.Step.Client.
	Clients map[string]ClientUse
	// ShortLifetime and LongLifetime are the cache lifetimes on offer. They are equal where there is one.
	ShortLifetime, LongLifetime time.Duration
	// Price is zero for a model with no known price.
	Price Price
	// LargePrice replaces Price for a prompt of more than LargeAbove tokens, if that is not zero.
	LargePrice Price
	LargeAbove int
	// Tiers holds the service tiers that multiply this model's prices by another factor than the usual one.
	Tiers map[string]float64
}

// Rungs returns the levels at which the model tries a task, in order. They are shared and must not be changed.
func (m Model) Rungs() []level.Level {
	if m.Ladder != nil {
		return m.Ladder
	}
	return builtin().Ladder
}

// Price is a list price in dollars per million tokens. Where writes carry no premium they equal Input.
type Price struct {
	Input     float64 `json:"input"`
	Write     float64 `json:"write"`
	WriteLong float64 `json:"write_long"`
	Read      float64 `json:"read"`
	Output    float64 `json:"output"`
}

func (p Price) times(factor float64) Price {
	return Price{p.Input * factor, p.Write * factor, p.WriteLong * factor, p.Read * factor, p.Output * factor}
}

const tokensPerPrice = 1e6

// Priced reports whether the model has a known price.
func (m Model) Priced() bool { return m.Price != Price{} }

// PriceAt returns the price that applies to a prompt of the given size.
func (m Model) PriceAt(promptTokens int) Price {
	if m.LargeAbove > 0 && promptTokens > m.LargeAbove {
		return m.LargePrice
	}
	return m.Price
}

// OnTier returns the model at the prices of a service tier. A tier that the catalog lacks costs the standard price.
func (m Model) OnTier(tier string) Model {
	return m.times(cmp.Or(m.Tiers[tier], builtin().Tiers[tier], 1))
}

func (m Model) times(factor float64) Model {
	m.Price, m.LargePrice = m.Price.times(factor), m.LargePrice.times(factor)
	return m
}

// TakesBudget reports whether a level can reach the model as a thinking budget, which any level has.
func (m Model) TakesBudget() bool { return m.MinBudget > 0 || m.MaxBudget > 0 }

// Cost returns a request's list price in dollars, on the tier that served it.
func (m Model) Cost(u step.Usage) float64 {
	p := m.OnTier(u.Tier).PriceAt(u.Prompt())
	return (float64(u.Input)*p.Input +
		float64(u.CacheWrite-u.CacheWriteLong)*p.Write +
		float64(u.CacheWriteLong)*p.WriteLong +
		float64(u.CacheRead)*p.Read +
		float64(u.Output)*p.Output) / tokensPerPrice
}

// RewriteCost returns the extra dollars that a prompt costs when it is written to the cache again, not read.
func (m Model) RewriteCost(promptTokens int, lifetime time.Duration) float64 {
	p := m.PriceAt(promptTokens)
	write := p.Write
	if lifetime > m.ShortLifetime {
		write = p.WriteLong
	}
	return float64(promptTokens) * (write - p.Read) / tokensPerPrice
}

// AllTiers returns what each service tier multiplies the model's prices by.
func (m Model) AllTiers() map[string]float64 {
	if !m.Priced() {
		return nil
	}
	tiers := maps.Clone(builtin().Tiers)
	maps.Copy(tiers, m.Tiers)
	return tiers
}
