package config

import (
	"math"
	"slices"
	"strings"

	"effort/internal/catalog"
	"effort/internal/level"
	"effort/internal/suggest"
)

// Models holds the user's additions and corrections to the catalog, by model.
var Models = Define(Info{
	Key:  "models",
	Help: `tables such as [models."my-model"], which add to the catalog or override it`,
}, readModels)

func readModels(v Value, _ map[string]catalog.Entry) (map[string]catalog.Entry, error) {
	tables, err := v.Entries()
	if err != nil {
		return nil, err
	}
	models := map[string]catalog.Entry{}
	for _, table := range tables {
		if models[table.Name], err = readModel(table); err != nil {
			return nil, table.locate(err)
		}
	}
	return models, nil
}

func readModel(table Value) (catalog.Entry, error) {
	entry, err := startingEntry(table)
	if err != nil {
		return entry, err
	}
	const maxTokens = math.MaxInt32
	anyLevel := Level(level.None, level.Max)
	before := entry.Price
	err = table.ReadFields(Fields{
		"like":           func(Value) error { return nil },
		"provider":       Field(&entry.Provider, OneOf(providers...)),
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
	if entry.Price != before {
		// The user's price holds on every day.
		entry.Changes = nil
	}
	entry.Levels = slices.Compact(slices.Sorted(slices.Values(entry.Levels)))
	entry.LongLifetime = max(entry.LongLifetime, entry.ShortLifetime)
	if entry.LargeAbove > 0 && entry.LargePrice == (catalog.Price{}) {
		return entry, table.Errorf("large_above needs a large_price: add one")
	}
	return entry, nil
}

// startingEntry returns what the table changes: the model that it is like, or the catalog's own of that name.
func startingEntry(table Value) (catalog.Entry, error) {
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
		entry, known := catalog.Builtin(id)
		if err == nil && !known {
			err = field.Errorf("the catalog has no model %.80q: %s", id, suggest.Instead(id, catalog.IDs()))
		}
		return entry, err
	}
	entry, _ := catalog.Builtin(table.Name)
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
