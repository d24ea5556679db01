package proxy

import (
	"fmt"
	"net/http"
	"time"

	"effort/internal/router/step"
	"effort/internal/wire"
)

const (
	pauseLasts = 24 * time.Hour

	refusedWithChange = "the provider refused the request with the change"
	notStored         = "the change could not be stored"
)

// RoundTrip sends a model call upstream. If a new edit meets a 400, it sends the call once more without it.
func (x *exchange) RoundTrip(out *http.Request) (*http.Response, error) {
	send := func(body payload) (*http.Response, error) {
		r := body.attach(out)
		if x.decision != nil && x.mustRead() {
			acceptReadable(r.Header)
		}
		return x.proxy.options.Transport.RoundTrip(r)
	}
	started := time.Now()
	response, err := send(x.best())
	if err == nil && response.StatusCode == http.StatusBadRequest && x.changed != nil {
		response.Body.Close()
		x.withdraw(refusedWithChange)
		if response, err = send(x.kept); err == nil && response.StatusCode < http.StatusMultipleChoices {
			x.pause()
		}
	}
	if err != nil || x.decision == nil {
		return response, err
	}
	x.answered(response.StatusCode, started)
	x.safely("watch", func() { x.watch(response) })
	return response, nil
}

// answered notes that the provider has taken or refused the request as it now stands.
func (x *exchange) answered(status int, sent time.Time) {
	if x.changed == nil {
		x.cursor.Withdraw()
	}
	x.outcome.Status = status
	x.outcome.FirstByteMS = float64(time.Since(sent).Microseconds()) / 1000
}

// mustRead reports whether the client's Accept-Encoding has to be narrowed: a reply that cannot be read
// would lose its edits, and an upstream that has sent one such reply would hide all usage.
func (x *exchange) mustRead() bool {
	_, seen := x.proxy.unreadable.Load(x.target.Host)
	return seen || len(x.cursor.Edits()) > 0
}

func pauseNote(st step.Step, kind wire.EditKind) string {
	return fmt.Sprintf("%s%s/%s/%s", wire.PausePrefix, kind, st.Model, st.Account)
}

func (x *exchange) pause() {
	until := x.now().Add(pauseLasts)
	for _, edit := range x.added {
		x.proxy.store.SaveNote(x.ctx, pauseNote(x.step, edit.Kind), wire.Pause{Kind: edit.Kind, Model: x.step.Model, Until: until}, until)
	}
}

func (x *exchange) paused(st step.Step, kind wire.EditKind) bool {
	// A store that cannot be read takes no new edit either.
	found, _ := x.proxy.store.Note(x.ctx, pauseNote(st, kind), x.now(), new(wire.Pause))
	return found
}

// now is the router's clock, so that a pause and a price are read at the same time.
func (x *exchange) now() time.Time {
	if now := x.proxy.router.Now; now != nil {
		return now()
	}
	return time.Now()
}
