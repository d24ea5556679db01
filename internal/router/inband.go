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
	return readNote[bool](ctx, r, seenInBandNote(st.Client, st.Model, st.Account), r.now())
}

func (r *Router) learnInBand(ctx context.Context, rec record.Record, outcome step.Outcome) {
	if outcome.InBand == nil || rec.Loop != step.Main || !r.Settings().Catalog.Lookup(rec.Model, rec.Time).InBandAssumed {
		return
	}
	if note := seenInBandNote(rec.Client, rec.Model, rec.Account); readNote[bool](ctx, r, note, r.now()) != *outcome.InBand {
		r.Store.SaveNote(ctx, note, *outcome.InBand, rec.Time.Add(seenInBandLasts))
	}
}
