package proxy

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"effort/internal/router/step"
	"effort/internal/wire"
)

// A pre-warm request has no reply to be found by, and may serve conversations that have yet to begin.
// So what it cached is noted under the part of the prompt that the real request will share.

// assumedWarmth is how long a pre-warmed prompt counts as cached when neither the request nor the catalog says.
const assumedWarmth = time.Hour

// prewarmNote names the request's prompt up to its newest input.
func (x *exchange) prewarmNote(request wire.Prewarmer, st step.Step) string {
	var shared wire.Hash
	switch history := x.request.History(); {
	case len(history.Replies) > 0:
		shared = history.Replies[len(history.Replies)-1]
	case history.Unshown > 0:
		shared = wire.Sum(fmt.Appendf(nil, "%s/%d", st.Conversation, history.Unshown))
	default:
		shared = request.SystemPrompt()
	}
	return fmt.Sprintf("prewarm/%s/%s/%s/%s", shared, st.Wire.InForce, st.Model, st.Account)
}

// notePrewarm remembers what a pre-warm request has cached.
func (x *exchange) notePrewarm() {
	request, ok := x.request.(wire.Prewarmer)
	if !ok || x.outcome.Status != http.StatusOK || !request.Prewarms() {
		return
	}
	lifetime := cmp.Or(time.Duration(x.outcome.CacheSeconds)*time.Second, x.wireOptions(x.step.Model).Model.LongLifetime, assumedWarmth)
	x.proxy.store.SaveNote(x.ctx, x.prewarmNote(request, x.step), true, x.decision.Record.Time.Add(lifetime))
}

// prewarmed reports whether a pre-warm request has cached a turn's prompt. Inside a turn, one only renews
// the cache, as any side request does.
func (x *exchange) prewarmed(st step.Step) bool {
	request, ok := x.request.(wire.Prewarmer)
	if !ok || !st.StartsTurn() {
		return false
	}
	// A store that cannot be read takes no new edit either.
	found, _ := x.proxy.store.Note(x.ctx, x.prewarmNote(request, st), x.now(), new(bool))
	return found
}
