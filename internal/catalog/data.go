package catalog

import (
	"bytes"
	_ "embed"
	"fmt"
	"sync"
	"time"

	"github.com/pelletier/go-toml/v2"

	"effort/internal/router/level"
)

//go:embed models.toml
var data []byte

// shipped is models.toml, and the catalog made from it.
type shipped struct {
	Date           toml.LocalDate
	LeastWindow    int `toml:"least_window"`
	Ladder         []level.Level
	Tiers          map[string]float64
	BedrockRegions map[string]float64 `toml:"bedrock_regions"`
	ModelsDev      map[string]string  `toml:"models_dev"`
	Aliases        map[string]string
	Cheaper        map[string]string
	Clients        map[string]clientRow
	Models         []modelRow
	// Curves holds scores and costs, by benchmark and model.
	Curves map[string]map[string][][2]float64

	catalog *Catalog
}

var builtin = sync.OnceValue(func() *shipped {
	var file shipped
	if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&file); err != nil {
		panic(fmt.Sprintf("catalog: models.toml: %v", err))
	}
	file.catalog = &Catalog{entries: map[string]Entry{}}
	for _, row := range file.Models {
		for _, id := range row.IDs {
			file.catalog.put(fold(id), row.entry())
		}
	}
	return &file
})

// modelRow is one table of models.toml.
type modelRow struct {
	IDs           []string
	Provider      string
	Levels        []level.Level
	Default       level.Level
	Ladder        []level.Level
	InBand        InBand `toml:"in_band"`
	BedrockInBand bool   `toml:"bedrock_in_band"`
	PrefixCheck   bool   `toml:"prefix_check"`
	MinBudget     int    `toml:"min_budget"`
	MaxBudget     int    `toml:"max_budget"`
	Window        int
	Clients       map[string]ClientUse
	CacheMinutes  [2]int `toml:"cache_minutes"`
	Price         priceRow
	LargeAbove    int      `toml:"large_above"`
	LargePrice    priceRow `toml:"large_price"`
	Tiers         map[string]float64
	Changes       []struct {
		From  toml.LocalDate
		Price priceRow
	}
}

type priceRow struct {
	Input, Write float64
	WriteLong    float64 `toml:"write_long"`
	Read, Output float64
}

func (r modelRow) entry() Entry {
	entry := Entry{BedrockInBand: r.BedrockInBand, Model: Model{
		Provider:      r.Provider,
		Source:        BuiltIn,
		Tiers:         r.Tiers,
		Levels:        r.Levels,
		Default:       r.Default,
		Ladder:        r.Ladder,
		InBand:        r.InBand,
		PrefixCheck:   r.PrefixCheck,
		MinBudget:     r.MinBudget,
		MaxBudget:     r.MaxBudget,
		Window:        r.Window,
		Clients:       r.Clients,
		ShortLifetime: time.Duration(r.CacheMinutes[0]) * time.Minute,
		LongLifetime:  time.Duration(r.CacheMinutes[1]) * time.Minute,
		Price:         WithWrites(Price(r.Price)),
		LargePrice:    WithWrites(Price(r.LargePrice)),
		LargeAbove:    r.LargeAbove,
	}}
	for _, change := range r.Changes {
		entry.Changes = append(entry.Changes, PriceChange{change.From.AsTime(time.UTC), WithWrites(Price(change.Price)), entry.LargePrice, entry.LargeAbove})
	}
	return entry
}
