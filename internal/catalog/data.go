package catalog

import (
	"bytes"
	_ "embed"
	"fmt"
	"sync"
	"time"

	"github.com/pelletier/go-toml/v2"

	"effort/internal/level"
)

//go:embed models.toml
var data []byte

type datedCatalog struct {
	Catalog
	date    time.Time
	ladder  []level.Level
	aliases map[string]string
	clients map[string]clientRow
}

var builtin = sync.OnceValue(func() *datedCatalog {
	var file struct {
		Date    toml.LocalDate
		Ladder  []level.Level
		Aliases map[string]string
		Clients map[string]clientRow
		Models  []modelRow
	}
	if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&file); err != nil {
		panic(fmt.Sprintf("catalog: models.toml: %v", err))
	}
	entries := map[string]Entry{}
	for _, row := range file.Models {
		for _, id := range row.IDs {
			entries[id] = row.entry()
		}
	}
	return &datedCatalog{Catalog{entries}, file.Date.AsTime(time.UTC), file.Ladder, file.Aliases, file.Clients}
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
		entry.Changes = append(entry.Changes, PriceChange{change.From.AsTime(time.UTC), WithWrites(Price(change.Price))})
	}
	return entry
}
