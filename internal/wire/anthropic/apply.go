package anthropic

import (
	"slices"
	"strconv"

	"effort/internal/router/level"
	"effort/internal/wire"
	"effort/internal/wire/dialog"
)

const (
	leastBudget = 1024
	// answerTokens is what a raised budget leaves of max_tokens.
	answerTokens = 1024
)

// Apply implements wire.Request.
func (r *request) Apply(edits []wire.Edit, options wire.Options) wire.Draft {
	draft := wire.Draft{Level: r.TopLevel(), CacheSeconds: r.cacheSeconds(), Counts: r.counts}
	draft.Splices = r.addSystemText(wire.SystemTextOf(edits))
	if budget := r.budget(); budget.Present() {
		draft.Highest = wire.HighestBudget(budget.Int(), r.mostBudget(options))
	}
	r.holdTopLevel(&draft, edits, options)
	if r.past.InHistory {
		draft.Level, draft.InHistory = r.past.Level, true
	}
	marked := r.placeMarkers(&draft, r.markersFor(edits, options))

	checked := options.Model.PrefixCheck && !r.dropsStaleThinking()
	forced := options.InBand != nil && *options.InBand
	// A conversation that has a marker of ours already has nothing more to lose by another.
	mayMark := !checked || r.dialog.Clients.Sender(r.forHabits()).SurvivesMismatch || forced || marked
	unfit := r.thinkingOff() || r.budget().Present() || r.dialog.History.EndsInReply() || r.Kept()
	draft.RefusesInBand = !mayMark || unfit
	draft.InBandUnset = !mayMark && !unfit && options.InBand == nil && options.Model.InBand != ""
	draft.Signed = checked && r.dialog.Thinks
	return draft
}

// addSystemText adds a last block. The first may be a client's billing line, which has to stay as it is.
func (r *request) addSystemText(text string) []wire.Splice {
	switch {
	case text == "" || wire.HasVerbosityText(r.system) || r.continuesThread():
		return nil
	case r.system.Raw == nil:
		return []wire.Splice{wire.Insert(r.body.End()-1, `,"system":`+wire.Quote(text))}
	default:
		return dialog.AddText(r.system, text)
	}
}

// holdTopLevel keeps the effort, or the thinking budget, at the level of the last edit for this model.
func (r *request) holdTopLevel(draft *wire.Draft, edits []wire.Edit, options wire.Options) {
	held, own := wire.HeldLevel(edits, r.model), draft.Level
	if held == level.Unset || own == level.Unset {
		return
	}
	if r.thinkingOff() && options.Model.InBand != "" {
		// With thinking off these models stop at high, and a marker must agree with the top level.
		if held = min(held, max(own, level.High)); slices.ContainsFunc(r.dialog.Messages, isMarker) {
			return
		}
	}
	held = min(held, draft.Highest.Or(held))
	switch budget := r.budget(); {
	case held == own:
	case budget.Present():
		tokens := wire.Budget(held, budget.Int(), max(leastBudget, options.Model.MinBudget), r.mostBudget(options))
		draft.Level, draft.Splices = held, append(draft.Splices, wire.Replace(budget, strconv.Itoa(tokens)))
	default:
		draft.Level, draft.Splices = held, append(draft.Splices, wire.Replace(r.outputConfig.Get("effort"), strconv.Quote(held.String())))
	}
}

// mostBudget returns the limit on the thinking budget, which is zero if there is none.
func (r *request) mostBudget(options wire.Options) int {
	if r.maxTokens.Present() {
		return max(r.budget().Int(), r.maxTokens.Int()-answerTokens)
	}
	return options.Model.MaxBudget
}
