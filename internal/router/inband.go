package router

import (
	"context"
	"time"

	"effort/internal/router/record"
	"effort/internal/router/step"
)

const seenInBandLasts = 30 * 24 * time.Hour

func seenInBandNote(client, model, account string) string {
	return "in-band/" + client + "/" + model + "/" + account
}

// SeenInBand reports whether the step's client, when last seen in any conversation, sent its level to the model
// inside the history. It is known only for a model whose in-band support is assumed.
func (r *Router) SeenInBand(ctx context.Context, st step.Step) bool {
	return r.seenInBand(ctx, seenInBandNote(st.Client, st.Model, st.Account))
}

func (r *Router) seenInBand(ctx context.Context, note string) (seen bool) {
	if _, err := r.Store.Note(ctx, note, r.now(), &seen); err != nil {
		r.fault("read note", err)
	}
	return seen
}

func (r *Router) learnInBand(ctx context.Context, rec record.Record, outcome step.Outcome) {
	if outcome.InBand == nil || rec.Loop != step.Main || !r.Settings().Catalog.Lookup(rec.Model, rec.Time).InBandAssumed {
		return
	}
	if note := seenInBandNote(rec.Client, rec.Model, rec.Account); r.seenInBand(ctx, note) != *outcome.InBand {
		r.Store.SaveNote(ctx, note, *outcome.InBand, rec.Time.Add(seenInBandLasts))
	}
}
