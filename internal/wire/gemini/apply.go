package gemini

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/wire"
)

const (
	// leastBudget keeps thinking on where a model would take zero.
	leastBudget = 128
	// safeBudget is the least that every known model takes, for a model whose limits are not known.
	safeBudget = 512
	// dynamicBudget stands for -1, with which the model thinks as long as it likes. It reads as high.
	dynamicBudget = 16384
)

// TopLevel implements wire.Request. It is Unset with neither a level nor a budget, with both, or with thinking off.
func (r *request) TopLevel() level.Level {
	switch {
	case !r.thinkingBudget.Present():
		return level.FromWire(r.thinkingLevel.Text())
	case r.thinkingLevel.Present() || r.thinkingBudget.Int() == 0:
		return level.Unset
	default:
		return wire.BudgetLevel(r.budget())
	}
}

// Apply implements wire.Request. The API has no in-band change, so a level is always held at the top.
func (r *request) Apply(edits []wire.Edit, options wire.Options) wire.Draft {
	draft := wire.Draft{Level: r.TopLevel(), RefusesInBand: true, Counts: r.counts()}
	if r.isHousekeeping() {
		// It has a system prompt of its own, so it shares no cache with the conversation.
		return draft
	}
	if text := wire.SystemTextOf(edits); text != "" && !wire.HasVerbosityText(r.system) {
		draft.Splices = r.addToSystem(text)
	}
	if r.thinkingBudget.Present() {
		draft.Highest = wire.HighestBudget(r.budget(), cmp.Or(options.Model.MaxBudget, max(safeBudget, r.budget())))
	}
	held := wire.HeldLevel(edits, r.model)
	switch {
	case held == level.Unset || draft.Level == level.Unset || held == draft.Level:
	case r.thinkingBudget.Present():
		tokens := r.budgetFor(held, options.Model)
		draft.Level, draft.Splices = wire.BudgetLevel(tokens), append(draft.Splices, wire.Replace(r.thinkingBudget, strconv.Itoa(tokens)))
	case len(options.Model.Levels) == 0 || slices.Contains(options.Model.Levels, held):
		draft.Level, draft.Splices = held, append(draft.Splices, wire.Replace(r.thinkingLevel, strconv.Quote(strings.ToUpper(held.String()))))
	}
	return draft
}

// budget returns the client's thinking budget, with a figure in the place of a dynamic one.
func (r *request) budget() int {
	if tokens := r.thinkingBudget.Int(); tokens >= 0 {
		return tokens
	}
	return dynamicBudget
}

func (r *request) budgetFor(l level.Level, model catalog.Model) int {
	if model.MaxBudget == 0 {
		return wire.Budget(l, r.budget(), safeBudget, max(safeBudget, r.budget()))
	}
	return wire.Budget(l, r.budget(), max(leastBudget, model.MinBudget), model.MaxBudget)
}

// addToSystem adds a last part to the system instruction, where the request can take one.
func (r *request) addToSystem(text string) []wire.Splice {
	added := `{"text":` + wire.Quote(text) + `}`
	switch parts := r.system.Get("parts"); {
	case parts.IsObject():
		return []wire.Splice{wire.Insert(parts.Start, "["), wire.Insert(parts.End(), ","+added+"]")}
	case parts.IsArray() && wire.NewScanner(parts.Raw[1:]).Peek() != ']':
		return []wire.Splice{wire.Insert(parts.End()-1, ","+added)}
	case r.system.IsObject():
		return []wire.Splice{wire.Set(r.system, "["+added+"]", "parts")}
	case r.system.Present() || r.counts() || member(r.body, "cachedContent", "cached_content").Present():
		// Not every form of countTokens takes a system instruction, and an explicit cache refuses one.
		return nil
	case r.system.Raw != nil:
		return []wire.Splice{wire.Replace(r.system, `{"parts":[`+added+`]}`)}
	default:
		return []wire.Splice{wire.Set(r.body, "["+added+"]", "systemInstruction", "parts")}
	}
}
