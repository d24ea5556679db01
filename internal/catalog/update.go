package catalog

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	"effort/internal/router/level"
)

// Update is what has been taken from outside sources. It is saved as JSON, and holds only what they said,
// so that the rest can come from whichever built-in data it is later laid over.
type Update struct {
	// Date is that of the newest entry in any of the sources.
	Date   time.Time          `json:"date,omitzero"`
	Models map[string]Listing `json:"models"`
}

// Listing is what a source says of one model. A zero field is one that it left out.
type Listing struct {
	Provider string `json:"provider"`
	// Date is when the source last changed the entry, and Taken when its price was first taken from there.
	Date   time.Time     `json:"date,omitzero"`
	Taken  time.Time     `json:"taken,omitzero"`
	Levels []level.Level `json:"levels,omitempty"`
	// NoLevels says that the model does not think, or is told how much in another way.
	NoLevels   bool               `json:"no_levels,omitempty"`
	Window     int                `json:"window,omitempty"`
	Price      Price              `json:"price,omitzero"`
	LargePrice Price              `json:"large_price,omitzero"`
	LargeAbove int                `json:"large_above,omitempty"`
	Tiers      map[string]float64 `json:"tiers,omitempty"`
}

// Merged says what a source did to an update.
type Merged struct {
	Added   []string `json:"added"`
	Changed []string `json:"changed"`
	// Older counts the entries that were passed over for newer ones.
	Older int `json:"older"`
}

// isFuture allows a day for time zones. A clock that is behind the built-in data is not believed.
func isFuture(date, now time.Time) bool {
	yesterday := date.AddDate(0, 0, -1)
	return yesterday.After(now) && yesterday.After(Date())
}

// Merge returns the update with what is new in a source. No entry replaces a newer one.
func (u Update) Merge(source Update, now time.Time) (Update, Merged) {
	// What was saved under a wrong clock must not outrank every later source.
	if isFuture(u.Date, now) {
		u.Date = time.Time{}
	}
	next, merged := Update{u.Date, map[string]Listing{}}, Merged{Added: []string{}, Changed: []string{}}
	maps.Copy(next.Models, u.Models)
	if source.Date.After(u.Date) {
		next.Date = source.Date
	}
	for _, id := range slices.Sorted(maps.Keys(source.Models)) {
		listing := source.Models[id]
		saved, isSaved := u.Models[id]
		_, isBuiltIn := Builtin().entries[id]
		listing.Taken = saved.Taken
		if isFuture(saved.Date, now) {
			saved, listing.Taken = Listing{}, time.Time{}
		}
		switch {
		case isSaved && reflect.DeepEqual(listing, saved):
			continue
		// A source can change an entry and not its date. The sources' own dates then decide.
		case isBuiltIn && listing.Date.Before(Date()), isSaved && cmp.Or(listing.Date.Compare(saved.Date), source.Date.Compare(u.Date)) < 0:
			merged.Older++
			continue
		case isSaved || isBuiltIn:
			merged.Changed = append(merged.Changed, id)
		default:
			merged.Added = append(merged.Added, id)
		}
		if listing.Price != saved.Price {
			listing.Taken = now.UTC().Truncate(time.Second)
		}
		next.Models[id] = listing
	}
	return next, merged
}

// WithUpdate returns the catalog with the update's models. What a listing leaves out comes from the model's own
// entry, or from its line.
func (c *Catalog) WithUpdate(u Update) *Catalog {
	with := c.clone()
	ids, releases := slices.Sorted(maps.Keys(u.Models)), map[string]release{}
	for _, id := range ids {
		releases[id], _ = releaseOf(id)
	}
	// Earlier models go first, and of one version those with levels, so that the others can follow them.
	slices.SortStableFunc(ids, func(a, b string) int {
		return cmp.Or(releases[a].compare(releases[b]), cmp.Compare(len(u.Models[b].Levels), len(u.Models[a].Levels)))
	})
	for _, id := range ids {
		entry, _ := with.Entry(id)
		// An upgrade of the program can bring newer data than the update's.
		if listing := u.Models[id]; entry.Source != BuiltIn || !listing.Date.Before(Date()) {
			with.put(id, listing.over(entry))
		}
	}
	return with
}

func (l Listing) over(e Entry) Entry {
	listed := e.Source == BuiltIn
	e.Source, e.Provider, e.Window = Updated, cmp.Or(e.Provider, l.Provider), cmp.Or(l.Window, e.Window)
	if len(l.Levels) > 0 || l.NoLevels && !listed {
		e.Model = e.withLevels(l.Levels)
	}
	if l.Price == (Price{}) {
		return e
	}
	was := e.On(l.Date)
	change := PriceChange{l.Date, l.Price.completed(was.Price), l.LargePrice.completed(was.Price), l.LargeAbove}
	e.AssumedFrom = ""
	if len(l.Tiers) > 0 {
		e.Tiers = l.Tiers
	}
	if !listed || !e.Priced() {
		e.Price, e.LargePrice, e.LargeAbove, e.Changes = change.Price, change.LargePrice, change.LargeAbove, nil
		return e
	}
	// Past requests keep the price of their day, and a change that is announced for later still comes.
	if l.Taken.Before(l.Date) {
		change.From = l.Taken
	}
	before := slices.DeleteFunc(slices.Clone(e.Changes), func(c PriceChange) bool { return !c.From.Before(change.From) })
	later := slices.DeleteFunc(slices.Clone(e.Changes), func(c PriceChange) bool { return !c.From.After(l.Date) })
	e.Changes = slices.Concat(before, []PriceChange{change}, later)
	return e
}

// withLevels also drops the defaults that name a level which the model no longer has.
func (m Model) withLevels(levels []level.Level) Model {
	m.Levels, m.Clients = levels, maps.Clone(m.Clients)
	if !slices.Contains(levels, m.Default) {
		m.Default = level.Unset
	}
	for client, use := range m.Clients {
		if !slices.Contains(levels, use.Default) {
			use.Default = level.Unset
			m.Clients[client] = use
		}
	}
	return m
}

// completed gives the cache prices that a source left out the proportions of an earlier price, or else no discount.
func (p Price) completed(like Price) Price {
	if like.Input > 0 {
		like = like.times(p.Input / like.Input)
	}
	p.Read, p.Write = cmp.Or(p.Read, like.Read, p.Input), cmp.Or(p.Write, like.Write, p.Input)
	p.WriteLong = max(p.Write, like.WriteLong)
	return p
}
