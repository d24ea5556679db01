package router

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/step"
)

// A host can put another model behind the same name, so what a client was seen to send is not kept for good.
const sentLevelsLast = 30 * 24 * time.Hour

// sentLevelsNote names the note of the levels that clients have sent to a model, and that its host accepted.
func sentLevelsNote(model, account string) string { return "levels/" + model + "/" + account }

func hasNoLevels(model catalog.Model) bool { return len(model.Levels) == 0 && !model.TakesBudget() }

// levelsFor returns the levels that the step's model can be sent. Empty means all, as thinking budgets.
func (r *Router) levelsFor(ctx context.Context, st step.Step, model catalog.Model, now time.Time) []level.Level {
	if !hasNoLevels(model) || st.ClientLevel == level.Unset {
		return model.Levels
	}
	return append(slices.Clip(readNote[[]level.Level](ctx, r, sentLevelsNote(st.Model, st.Account), now)), st.ClientLevel)
}

// learnLevel notes a level of the client's own that went through to a model for which the catalog has none.
func (r *Router) learnLevel(ctx context.Context, rec record.Record) {
	accepted := rec.Status == http.StatusOK || rec.Usage.Prompt() > 0
	if !accepted || rec.Sent == level.Unset || rec.Sent != rec.ClientLevel || !hasNoLevels(r.Settings().Catalog.Lookup(rec.Model, rec.Time)) {
		return
	}
	note := sentLevelsNote(rec.Model, rec.Account)
	if levels := readNote[[]level.Level](ctx, r, note, rec.Time); !slices.Contains(levels, rec.Sent) {
		r.Store.SaveNote(ctx, note, append(slices.Clip(levels), rec.Sent), rec.Time.Add(sentLevelsLast))
	}
}

// fit moves a choice to a level that the request can take, and says why where the model is the cause.
func (req *request) fit(choice policy.Choice) policy.Choice {
	wanted := choice.Level
	choice.Level = req.snap(wanted)
	switch {
	case choice.Level == wanted || choice.Level == level.Unset || wanted > req.facts.Step.Wire.Highest.Or(level.Max):
	case len(req.model.Levels) > 0:
		choice.Reason += fmt.Sprintf(" (%s has no %s)", req.model.ID, wanted)
	default:
		choice.Reason += fmt.Sprintf(" (%s may have no %s: effort does not know its levels, and the client has not sent it that one)", req.model.ID, wanted)
		if choice.Note = policy.NoteMayLack; !req.model.Known && !choice.ByUser && wanted > choice.Usual {
			choice.Note = policy.NoteUnlisted
		}
	}
	return choice
}

// snap returns the nearest level that the request's model takes, and that its token limits leave room for.
func (req *request) snap(l level.Level) level.Level {
	st := req.facts.Step
	l = min(l, st.Wire.Highest.Or(l))
	switch {
	case l == level.Unset:
		return l
	case req.model.ID == st.Model:
		return l.Snap(req.levels, st.ClientLevel)
	case len(req.model.Levels) == 0:
		return level.Unset
	default:
		lowest := req.model.Levels[0]
		return l.Snap(req.model.Levels, max(lowest, st.ClientLevel).Snap(req.model.Levels, lowest))
	}
}
