package advice

import (
	"maps"
	"slices"
	"time"

	"effort/internal/catalog"
	"effort/internal/router/step"
)

// UseCurrentModels moves each request to the model that its client would run it on now, since a saving at an older
// model's prices cannot be had. That is the newest of its line that the client has run lately. A main loop whose
// line is out of use moves to the client's commonest model, if that has the same maker.
//
// Logs that end more than a month before the day of the listed models cannot show what is run now. The client is
// then taken to have moved on to the newest of each line.
func (h History) UseCurrentModels(listed []*catalog.Model, listedOn time.Time) {
	for _, client := range h.clients() {
		own := h.of(client)
		inUse := own.successors(listed, listedOn)
		for _, r := range own.latest(lately) {
			if r.Model.Priced() {
				inUse[r.Model.ID] = r.Model
			}
		}
		main := inUse[h.usualModel(client)]

		type use struct {
			model *catalog.Model
			main  bool
		}
		moved := map[use]*catalog.Model{}
		for loop, r := range own.requests() {
			had := use{r.Model, loop.Kind == step.Main}
			if moved[had] == nil {
				moved[had] = newest(r.Model, inUse)
				if had.main && inUse[moved[had].ID] == nil && main != nil && main.Provider == r.Model.Provider {
					moved[had] = newest(main, inUse)
				}
			}
			r.Model = moved[had]
		}
	}
}

// successors returns, for old logs, the listed models that are newer than every logged one of their line.
func (h History) successors(listed []*catalog.Model, listedOn time.Time) map[string]*catalog.Model {
	found, logged := map[string]*catalog.Model{}, map[string]*catalog.Model{}
	if _, last := h.span(); last.IsZero() || listedOn.Sub(last) <= month {
		return found
	}
	for _, r := range h.requests() {
		logged[r.Model.ID] = r.Model
	}
	for _, had := range logged {
		for _, model := range listed {
			if model.Priced() && catalog.Succeeds(model.ID, newest(had, logged).ID) {
				found[model.ID] = model
			}
		}
	}
	return found
}

func newest(model *catalog.Model, among map[string]*catalog.Model) *catalog.Model {
	for _, id := range slices.Sorted(maps.Keys(among)) {
		if catalog.Succeeds(id, model.ID) {
			model = among[id]
		}
	}
	return model
}

func (h History) usualModel(client string) string {
	return commonest(h.habits(client), func(r *Request) string { return r.Model.ID })
}

// pricedModels names the models of the main loops, with the commonest first.
func (h History) pricedModels() []string {
	counts := map[string]int{}
	for _, r := range h.ofKind(step.Main).requests() {
		if r.Model.Priced() {
			counts[r.Model.ID]++
		}
	}
	ids := append([]string{}, slices.Sorted(maps.Keys(counts))...)
	slices.SortStableFunc(ids, func(a, b string) int { return counts[b] - counts[a] })
	return ids
}
