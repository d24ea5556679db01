package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"effort/internal/router/level"
)

// devModel is the part of a model in models.dev's api.json that the catalog has a use for.
type devModel struct {
	CanonicalID string `json:"canonical_model_id"`
	Released    string `json:"release_date"`
	Updated     string `json:"last_updated"`
	Reasoning   *bool
	ToolCall    *bool `json:"tool_call"`
	Options     []struct {
		Values []string
		Type   string
	} `json:"reasoning_options"`
	Limit struct{ Context, Input int }
	Cost  struct {
		devCost
		Tiers []struct {
			devCost
			Tier struct{ Size int }
		}
	}
	Experimental struct {
		Modes map[string]struct {
			Cost     devCost
			Provider struct {
				Body struct {
					ServiceTier string `json:"service_tier"`
				}
			}
		}
	}
}

type devCost struct {
	Input, Output float64
	Read          float64 `json:"cache_read"`
	Write         float64 `json:"cache_write"`
}

var plainName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,99}$`)

// ParseModelsDev reads models.dev's api.json. It takes each model from its maker alone: other hosts charge
// their own prices, and list levels that they translate.
func ParseModelsDev(text []byte, now time.Time) (Update, error) {
	var providers map[string]struct{ Models map[string]json.RawMessage }
	if err := json.Unmarshal(text, &providers); err != nil {
		if _, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
			return Update{}, fmt.Errorf("it is not valid JSON (%w)", err)
		}
		return Update{}, errors.New("it is not in the format of models.dev, which is an object of providers with their models")
	}
	makers := map[string]string{}
	for id, entry := range Builtin().entries {
		makers[brandOf(id)] = entry.Provider
	}
	hosts := map[string]int{}
	for _, provider := range providers {
		for id := range provider.Models {
			hosts[fold(id)]++
		}
	}
	update := Update{Models: map[string]Listing{}}
	for _, host := range slices.Sorted(maps.Keys(providers)) {
		provider := cmp.Or(builtin().ModelsDev[host], host)
		// A name sorts before its dated snapshots, and so wins.
		for _, id := range slices.Sorted(maps.Keys(providers[host].Models)) {
			name := parseName(id)
			maker, makerKnown := makers[brandOf(name.model)]
			_, taken := update.Models[name.model]
			hosted := makerKnown && maker != provider || name.onBedrock || strings.Contains(id, "/")
			if taken || hosted || !plainName.MatchString(name.model) || !plainName.MatchString(provider) {
				continue
			}
			var model devModel
			err := json.Unmarshal(providers[host].Models[id], &model)
			if err != nil && makerKnown {
				return Update{}, fmt.Errorf("its entry for %s is not in the format of models.dev", name.model)
			}
			origin, _, _ := strings.Cut(model.CanonicalID, "/")
			isMaker := makerKnown || origin == host || origin == "" && hosts[fold(id)] == 1
			if err != nil || !isMaker || model.ToolCall != nil && !*model.ToolCall {
				continue
			}
			listing := model.listing(provider)
			if !listing.Price.plausible() || !listing.LargePrice.plausible() || min(listing.Window, listing.LargeAbove) < 0 {
				return Update{}, fmt.Errorf("its entry for %s has a price or a limit that cannot be right", name.model)
			}
			if isFuture(listing.Date, now) {
				return Update{}, fmt.Errorf("its entry for %s is dated %s, which is in the future", name.model, listing.Date.Format(time.DateOnly))
			}
			if update.Models[name.model] = listing; listing.Date.After(update.Date) {
				update.Date = listing.Date
			}
		}
	}
	if len(update.Models) == 0 {
		return Update{}, errors.New("it lists no maker's models in the format of models.dev")
	}
	return update, nil
}

func (m devModel) listing(provider string) Listing {
	l := Listing{Provider: provider, Window: cmp.Or(m.Limit.Input, m.Limit.Context), Price: m.Cost.price()}
	// An entry without a full date counts as older than any other.
	l.Date, _ = time.Parse(time.DateOnly, cmp.Or(m.Updated, m.Released))
	for _, option := range m.Options {
		for _, value := range option.Values {
			if known := level.FromWire(value); known != level.Unset && option.Type == "effort" {
				l.Levels = append(l.Levels, known)
			}
		}
	}
	slices.Sort(l.Levels)
	l.Levels = slices.Compact(l.Levels)
	l.NoLevels = len(l.Levels) == 0 && (len(m.Options) > 0 || m.Reasoning != nil && !*m.Reasoning)
	if len(m.Cost.Tiers) > 0 && m.Cost.Tiers[0].Input != 0 {
		l.LargePrice, l.LargeAbove = m.Cost.Tiers[0].price(), m.Cost.Tiers[0].Tier.Size
	}
	for _, name := range slices.Sorted(maps.Keys(m.Experimental.Modes)) {
		mode := m.Experimental.Modes[name]
		if mode.Cost.Input <= 0 || l.Price.Input <= 0 {
			continue
		}
		if l.Tiers == nil {
			l.Tiers = map[string]float64{}
		}
		factor := min(mode.Cost.Input, dearest) / l.Price.Input
		l.Tiers[name], l.Tiers[cmp.Or(mode.Provider.Body.ServiceTier, name)] = factor, factor
	}
	return l
}

func (c devCost) price() Price {
	return Price{Input: c.Input, Write: c.Write, Read: c.Read, Output: c.Output}
}

// dearest is far above any price so far, in dollars per million tokens.
const dearest = 100_000

func (p Price) plausible() bool {
	return min(p.Input, p.Write, p.Read, p.Output) >= 0 && max(p.Input, p.Write, p.Read, p.Output) <= dearest
}
