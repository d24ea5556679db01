package config

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/support/spelling"
)

// Catalog returns the built-in models, with the last update and the user's own tables.
func (c *Config) Catalog() *catalog.Catalog { return c.catalog }

// ModelUpdate returns the path of what "effort models update" has saved.
func (p Paths) ModelUpdate() string { return filepath.Join(p.Data, "models.json") }

// ReadModelUpdate returns the zero update if none has been saved.
func ReadModelUpdate(paths Paths) (update catalog.Update, err error) {
	text, err := os.ReadFile(paths.ModelUpdate())
	if isAbsent(err) {
		return update, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &update)
	}
	if err != nil {
		return catalog.Update{}, fmt.Errorf("%s cannot be read (%w): run `effort models update` again, or remove it", paths.ModelUpdate(), err)
	}
	return update, nil
}

func readCatalog(c *Config) error {
	update, err := ReadModelUpdate(c.Paths)
	if err != nil {
		c.warn("the model update is ignored, because %v", err)
	}
	base, own := catalog.Builtin().WithUpdate(update), map[string]catalog.Entry{}
	for _, tables := range modelsTable.Get(c) {
		err := tables.each(func(table Value) (err error) {
			own[table.Name], err = readModel(table, base)
			return err
		})
		if err != nil {
			return err
		}
	}
	c.catalog = base.With(own)
	return nil
}

func readModel(table Value, base *catalog.Catalog) (catalog.Entry, error) {
	entry, err := startingEntry(table, base)
	if err != nil {
		return entry, err
	}
	const maxTokens = math.MaxInt32
	anyLevel := Level(level.None, level.Max)
	// A price that is given in part is completed from today's.
	first, today := entry.Model, entry.On(time.Now())
	entry.Model = today
	err = table.ReadFields(Fields{
		"like":           func(Value) error { return nil },
		"provider":       Field(&entry.Provider, OneOf(base.Providers()...)),
		"levels":         Field(&entry.Levels, List(anyLevel)),
		"default":        Field(&entry.Default, anyLevel),
		"ladder":         Field(&entry.Ladder, readRungs),
		"in_band":        Field(&entry.InBand, Scalar(parseInBand)),
		"prefix_check":   Field(&entry.PrefixCheck, Bool()),
		"min_budget":     Field(&entry.MinBudget, Whole(0, maxTokens)),
		"max_budget":     Field(&entry.MaxBudget, Whole(0, maxTokens)),
		"window":         Field(&entry.Window, Whole(0, maxTokens)),
		"short_lifetime": Field(&entry.ShortLifetime, positiveTime),
		"long_lifetime":  Field(&entry.LongLifetime, positiveTime),
		"price":          Field(&entry.Price, readPrice),
		"large_price":    Field(&entry.LargePrice, readPrice),
		"large_above":    Field(&entry.LargeAbove, Whole(0, maxTokens)),
	})
	if err != nil {
		return entry, err
	}
	if entry.Price != today.Price || entry.LargePrice != today.LargePrice || entry.LargeAbove != today.LargeAbove {
		// The user's price holds on every day.
		entry.Changes, entry.AssumedFrom = nil, ""
	} else {
		entry.Price, entry.LargePrice, entry.LargeAbove = first.Price, first.LargePrice, first.LargeAbove
	}
	entry.Levels = slices.Compact(slices.Sorted(slices.Values(entry.Levels)))
	entry.LongLifetime = max(entry.LongLifetime, entry.ShortLifetime)
	if entry.LargeAbove > 0 && entry.LargePrice == (catalog.Price{}) {
		return entry, table.Errorf("large_above needs a large_price: add one")
	}
	return entry, nil
}

// startingEntry returns what the table changes: the model that it is like, or what the catalog has or assumes for that name.
func startingEntry(table Value, base *catalog.Catalog) (catalog.Entry, error) {
	fields, err := table.Entries()
	if err != nil {
		return catalog.Entry{}, err
	}
	for _, field := range fields {
		if field.IsTable() && field.Name != "" && strings.ContainsAny(field.Name[:1], "0123456789") {
			return catalog.Entry{}, field.Errorf("a name with a dot needs quotes: write [models.%q]", table.Name+"."+field.Name)
		}
		if normalKey(field.Name) != "like" {
			continue
		}
		id, err := field.Text()
		entry, known := base.Entry(id)
		if err == nil && !known {
			err = field.Errorf("the catalog has no model %.80q: %s", id, spelling.Instead(id, base.IDs()))
		}
		return entry, err
	}
	entry, _ := base.Entry(table.Name)
	return entry, nil
}

func parseInBand(text string) (catalog.InBand, error) {
	const none catalog.InBand = "none"
	inBand, err := Choose(text, none, catalog.WithInput, catalog.AnyStep)
	if inBand == none {
		return "", nil
	}
	return inBand, err
}

func readPrice(table Value, price catalog.Price) (catalog.Price, error) {
	dollars := Number("dollars per million tokens, from 0 up", func(d float64) bool { return d >= 0 && !math.IsInf(d, 0) })
	if price == (catalog.Price{}) {
		// Nothing is assumed of a new price: a read that is left out would count as free.
		price.Input, price.Read, price.Output = -1, -1, -1
	}
	err := table.ReadFields(Fields{
		"input":      Field(&price.Input, dollars),
		"write":      Field(&price.Write, dollars),
		"write_long": Field(&price.WriteLong, dollars),
		"read":       Field(&price.Read, dollars),
		"output":     Field(&price.Output, dollars),
	})
	if err == nil && min(price.Input, price.Read, price.Output) < 0 {
		err = table.Errorf("the price is incomplete: give input, read and output")
	}
	return catalog.WithWrites(price), err
}
