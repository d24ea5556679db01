package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/store"
)

// Models is the output of "effort models".
type Models struct {
	// BuiltIn is the date of the built-in data, and Update that of the newest entry that an update has brought.
	BuiltIn string  `json:"built_in"`
	Update  string  `json:"update,omitempty"`
	Models  []Model `json:"models"`
}

// Model is what is known of one model today. Prices are dollars per million tokens.
type Model struct {
	ID       string `json:"id"`
	Provider string `json:"provider,omitempty"`
	// Source is "unknown" for a model with no line.
	Source      catalog.Source               `json:"source"`
	AssumedFrom string                       `json:"assumed_from,omitempty"`
	Aliases     []string                     `json:"aliases,omitempty"`
	Levels      []level.Level                `json:"levels"`
	Default     level.Level                  `json:"default,omitzero"`
	Budget      bool                         `json:"thinking_budget,omitempty"`
	Clients     map[string]catalog.ClientUse `json:"clients,omitempty"`
	InBand      catalog.InBand               `json:"in_band,omitempty"`
	// InBandAssumed says that InBand comes from the model's line.
	InBandAssumed bool          `json:"in_band_assumed,omitempty"`
	PrefixCheck   bool          `json:"prefix_check"`
	Window        int           `json:"window,omitempty"`
	Price         catalog.Price `json:"price,omitzero"`
	LargeAbove    int           `json:"large_above,omitempty"`
	LargePrice    catalog.Price `json:"large_price,omitzero"`
	// Tiers multiply the prices.
	Tiers map[string]float64 `json:"tiers,omitempty"`
}

const unknownModel catalog.Source = "unknown"

// ModelsOf describes the named models.
func ModelsOf(models *catalog.Catalog, update catalog.Update, ids []string, now time.Time) Models {
	list := Models{BuiltIn: catalog.Date().Format(time.DateOnly), Models: []Model{}}
	if !update.Date.IsZero() {
		list.Update = update.Date.Format(time.DateOnly)
	}
	for _, id := range ids {
		m := models.Lookup(id, now)
		list.Models = append(list.Models, Model{
			ID: id, Provider: m.Provider, Source: cmp.Or(m.Source, unknownModel), AssumedFrom: m.AssumedFrom,
			Aliases: slices.DeleteFunc(catalog.Aliases(), func(alias string) bool { return catalog.Unalias(alias) != id }),
			Levels:  append([]level.Level{}, m.Levels...), Default: m.Default, Budget: m.TakesBudget(), Clients: m.Clients,
			InBand: m.InBand, InBandAssumed: m.InBandAssumed && m.InBand != "", PrefixCheck: m.PrefixCheck, Window: m.Window,
			Price: m.Price, LargeAbove: m.LargeAbove, LargePrice: m.LargePrice, Tiers: m.AllTiers(),
		})
	}
	return list
}

// Text is a table of the models, out of the given number in the catalog.
func (list Models) Text(listed int) string {
	rows := [][]string{{"MODEL", "LEVELS", "KEEPS CACHE", "INPUT", "OUTPUT", "FROM"}}
	for _, m := range list.Models {
		input, output := "-", "-"
		if m.Price != (catalog.Price{}) {
			input, output = listPrice(m.Price.Input), listPrice(m.Price.Output)
		}
		rows = append(rows, []string{shorten(m.name(), 60), m.levels(), m.inBand(), input, output, m.origin()})
	}
	text := aligned(rows) + "\nWhere a change of level does not keep the cache, the router changes it only when that is cheap.\nPrices are for a million tokens. The built-in data is from " + list.BuiltIn
	if list.Update != "" {
		text += ", and the update's from " + list.Update
	}
	return text + fmt.Sprintf(".\n`effort models --all` lists all %d, `effort models NAME` explains any model, and `effort models update` fetches new ones.\n", listed)
}

// Text explains one model.
func (m Model) Text() string {
	lines := slices.Concat(labelled("Model", m.name()), labelled("From", m.origin()))
	if m.Source == unknownModel {
		return render(lines) + "\neffort knows neither it nor an earlier model of its line. It has no price, is never raised, and gets only\n" +
			"levels that your client has sent it. Run `effort models update`, or describe it under [models] in config.toml.\n"
	}
	var defaults, tiers []string
	if m.Default != level.Unset {
		defaults = append(defaults, m.Default.String())
	}
	for _, client := range slices.Sorted(maps.Keys(m.Clients)) {
		if own := m.Clients[client].Default; own != level.Unset && own != m.Default {
			defaults = append(defaults, fmt.Sprintf("%s in %s", own, client))
		}
	}
	prices, window := []string{"not known"}, "not known"
	if m.Price != (catalog.Price{}) {
		prices = []string{priceLine(m.Price) + ", for a million tokens"}
		if m.LargeAbove > 0 {
			prices = append(prices, fmt.Sprintf("above %s tokens: %s", number(m.LargeAbove), priceLine(m.LargePrice)))
		}
		for _, tier := range slices.Sorted(maps.Keys(m.Tiers)) {
			tiers = append(tiers, fmt.Sprintf("%s %.3gx", tier, m.Tiers[tier]))
		}
		prices = append(prices, "on another service tier, where offered: "+strings.Join(tiers, ", "))
	}
	if m.Window > 0 {
		window = count(m.Window, "token")
	}
	return render(slices.Concat(lines, labelled("Levels", m.levels()), labelled("Default", cmp.Or(strings.Join(defaults, "; "), "not known")),
		labelled("Keeps cache", m.explainInBand()...), labelled("Window", window), labelled("Price", prices...)))
}

func (m Model) name() string {
	if len(m.Aliases) == 0 {
		return m.ID
	}
	return fmt.Sprintf("%s (%s)", m.ID, strings.Join(m.Aliases, ", "))
}

func (m Model) origin() string {
	switch {
	case m.AssumedFrom == "":
		return string(m.Source)
	case m.Source == catalog.Assumed:
		return "assumed from " + m.AssumedFrom
	default:
		return fmt.Sprintf("%s, the rest assumed from %s", m.Source, m.AssumedFrom)
	}
}

func (m Model) levels() string {
	switch {
	case len(m.Levels) > 0:
		return strings.Trim(fmt.Sprint(m.Levels), "[]")
	case m.Budget:
		return "a thinking budget"
	default:
		return "-"
	}
}

func priceLine(p catalog.Price) string {
	return fmt.Sprintf("input %s, cache write %s, cache read %s, output %s", listPrice(p.Input), listPrice(p.Write), listPrice(p.Read), listPrice(p.Output))
}

func listPrice(price float64) string { return fmt.Sprintf("$%.6g", price) }

func (m Model) inBand() string {
	switch {
	case m.InBand == "":
		return "no"
	case m.InBandAssumed:
		return "assumed"
	default:
		return "yes"
	}
}

func (m Model) explainInBand() []string {
	texts := []string{m.inBand() + ": " + map[catalog.InBand]string{
		"":                "a change of level loses the cache",
		catalog.WithInput: "a change of level can keep the cache, and acts with your next message",
		catalog.AnyStep:   "a change of level can keep the cache, and acts at any step",
	}[m.InBand]}
	if m.InBandAssumed && m.Provider == "anthropic" {
		texts = append(texts, "in a Claude Code that does not know this model, a change loses the cache, and is priced so")
	}
	for _, client := range slices.Sorted(maps.Keys(m.Clients)) {
		if m.InBand != "" && m.Clients[client].TopLevel {
			texts = append(texts, client+" does not use it on this model, so there a change loses the cache")
		}
	}
	return texts
}

// ModelsMerged says what "effort models update" did.
func ModelsMerged(merged catalog.Merged) string {
	var lines []Line
	if len(merged.Added) > 0 {
		lines = labelled("Added", someOf(merged.Added))
	}
	if len(merged.Changed) > 0 {
		lines = append(lines, labelled("Updated", someOf(merged.Changed))...)
	}
	text := cmp.Or(render(lines), "Nothing changed: the source has nothing newer.\n")
	if merged.Older > 0 {
		text += fmt.Sprintf("For %s the source is older than what was known, which stays.\n", count(merged.Older, "model"))
	}
	return text
}

// ModelsUsed lists the models of the latest requests, in order. After an error it has those read so far.
func ModelsUsed(ctx context.Context, s *store.Store, now time.Time) ([]string, error) {
	used := map[string]bool{}
	for rec, err := range s.Records(ctx, store.Filter{Since: now.Add(-30 * day), Last: recordsExamined}) {
		if err != nil {
			return slices.Sorted(maps.Keys(used)), err
		}
		if rec.Model != "" {
			used[rec.Model] = true
		}
	}
	return slices.Sorted(maps.Keys(used)), nil
}
