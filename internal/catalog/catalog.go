// Package catalog holds what is known of each model, as dated data: levels, caches and prices.
package catalog

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Entry is a model over time.
type Entry struct {
	Model
	// BedrockInBand says that InBand holds on Amazon Bedrock too.
	BedrockInBand bool
	// Changes replace the prices from their dates on. They are in the order of their dates.
	Changes []PriceChange
}

// PriceChange is a list price that starts on a day, in UTC.
type PriceChange struct {
	From              time.Time
	Price, LargePrice Price
	LargeAbove        int
}

// On returns the model with the prices of a day.
func (e Entry) On(day time.Time) Model {
	for _, change := range e.Changes {
		if !day.Before(change.From) {
			e.Price, e.LargePrice, e.LargeAbove = change.Price, change.LargePrice, change.LargeAbove
		}
	}
	return e.Model
}

// Catalog is a set of models. It never changes, and is safe for concurrent use.
type Catalog struct {
	entries map[string]Entry
	// releases places the entries whose names have a version.
	releases []release
}

// Builtin returns the models that the program ships.
func Builtin() *Catalog { return builtin().catalog }

// Date returns the day on which the built-in data was true.
func Date() time.Time { return builtin().Date.AsTime(time.UTC) }

// With returns the catalog with the user's entries added to it, or in place of its own.
func (c *Catalog) With(own map[string]Entry) *Catalog {
	with := c.clone()
	for id, entry := range own {
		// An entry under a Bedrock name speaks of Bedrock.
		entry.BedrockInBand = entry.BedrockInBand || parseName(id).onBedrock
		entry.Source = Configured
		with.put(fold(id), entry)
	}
	return with
}

func (c *Catalog) clone() *Catalog { return &Catalog{maps.Clone(c.entries), slices.Clone(c.releases)} }

func (c *Catalog) put(id string, entry Entry) {
	if _, listed := c.entries[id]; !listed {
		if r, versioned := releaseOf(id); versioned {
			c.releases = append(c.releases, r)
		}
	}
	c.entries[id] = entry
}

// Lookup returns what is known or assumed of a model on a day. The result's ID is the one given, whatever
// its spelling. Its slices and maps are shared and must not be changed.
func (c *Catalog) Lookup(id string, on time.Time) Model {
	entry, known := c.Entry(id)
	model := entry.On(on)
	model.ID, model.Known = id, known
	return model
}

// Entry returns a model under any of its spellings. One that is not listed follows its line.
func (c *Catalog) Entry(id string) (Entry, bool) {
	if entry, listed := c.entries[fold(id)]; listed {
		return entry, true
	}
	name := parseName(id)
	entry, listed := c.entries[name.model]
	if !listed {
		earlier, found := c.earlierInLine(name.model)
		if !found {
			return Entry{}, false
		}
		entry = c.entries[earlier]
		entry.Source, entry.AssumedFrom = Assumed, cmp.Or(entry.AssumedFrom, earlier)
		entry.Model, entry.InBandAssumed = entry.withLevels(c.safeLevels(name.model, earlier)), true
	}
	if name.onBedrock {
		entry = entry.onBedrock(name.region)
	}
	return entry, true
}

func (e Entry) onBedrock(region string) Entry {
	if !e.BedrockInBand {
		e.InBand = ""
	}
	factor := cmp.Or(builtin().BedrockRegions[region], 1)
	e.Model, e.Changes = e.times(factor), slices.Clone(e.Changes)
	for i, change := range e.Changes {
		e.Changes[i].Price, e.Changes[i].LargePrice = change.Price.times(factor), change.LargePrice.times(factor)
	}
	return e
}

// IDs lists the models, in order.
func (c *Catalog) IDs() []string { return slices.Sorted(maps.Keys(c.entries)) }

// Providers lists the models' makers, in order.
func (c *Catalog) Providers() []string {
	providers := map[string]bool{}
	for _, entry := range c.entries {
		providers[entry.Provider] = true
	}
	delete(providers, "")
	return slices.Sorted(maps.Keys(providers))
}

// WithWrites fills in the write prices that were left out, as carrying no premium.
func WithWrites(p Price) Price {
	p.Write = cmp.Or(p.Write, p.Input)
	p.WriteLong = cmp.Or(p.WriteLong, p.Write)
	return p
}
