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
	// Changes replace Price from their dates on. They are in the order of their dates.
	Changes []PriceChange
}

// PriceChange is a list price that starts on a day, in UTC.
type PriceChange struct {
	From  time.Time
	Price Price
}

// Catalog is the built-in data with the user's changes. It is safe for concurrent use.
type Catalog struct {
	entries map[string]Entry
}

// New returns the catalog with the given entries added to it, or in place of its own.
func New(overrides map[string]Entry) *Catalog {
	entries := maps.Clone(builtin().entries)
	for id, entry := range overrides {
		// An entry under a Bedrock name speaks of Bedrock.
		if _, onBedrock := canonical(id); onBedrock {
			entry.BedrockInBand = true
		}
		entries[fold(id)] = entry
	}
	return &Catalog{entries}
}

// Lookup returns what is known of a model on a day. The result's ID is the one given, whatever its spelling.
// Its Levels are shared and must not be changed.
func (c *Catalog) Lookup(id string, on time.Time) Model {
	entry, known := c.find(id)
	model := entry.Model
	model.ID, model.Known = id, known
	for _, change := range entry.Changes {
		if !on.Before(change.From) {
			model.Price = change.Price
		}
	}
	return model
}

func (c *Catalog) find(id string) (Entry, bool) {
	if entry, known := c.entries[fold(id)]; known {
		return entry, true
	}
	name, onBedrock := canonical(id)
	entry, known := c.entries[name]
	if onBedrock && !entry.BedrockInBand {
		entry.InBand = ""
	}
	return entry, known
}

// Builtin returns the entry that the program ships for a model, under any of its spellings.
func Builtin(id string) (Entry, bool) { return builtin().find(id) }

// IDs lists the models that the program ships.
func IDs() []string { return slices.Sorted(maps.Keys(builtin().entries)) }

// Date returns the day on which the built-in data was true.
func Date() time.Time { return builtin().date }

// WithWrites fills in the write prices that were left out, as carrying no premium.
func WithWrites(p Price) Price {
	p.Write = cmp.Or(p.Write, p.Input)
	p.WriteLong = cmp.Or(p.WriteLong, p.Write)
	return p
}
