package proxy

import (
	"fmt"
	"net/http"
	"time"

	"effort/internal/step"
	"effort/internal/wire"
)

const (
	// PausePrefix starts the names of the notes that hold a Pause.
	PausePrefix = "pause/"
	pauseLasts  = 24 * time.Hour
)

// A Pause stops one kind of edit on one model and account, after the provider refused it.
type Pause struct {
	Kind  wire.EditKind `json:"kind"`
	Model string        `json:"model"`
	Until time.Time     `json:"until"`
}

// RoundTrip sends a model call upstream. If a new edit meets a 400, it sends the call once more without it.
func (x *exchange) RoundTrip(out *http.Request) (*http.Response, error) {
	send := func(body payload) (*http.Response, error) {
		r := body.attach(out)
		if x.decision != nil {
			acceptReadable(r.Header)
		}
		return x.proxy.options.Transport.RoundTrip(r)
	}
	started, first := time.Now(), x.kept
	if x.changed != nil {
		first = *x.changed
	}
	response, err := send(first)
	if err == nil && response.StatusCode == http.StatusBadRequest && x.changed != nil {
		response.Body.Close()
		x.withdraw("the provider refused the request with the change")
		if response, err = send(x.kept); err == nil && response.StatusCode < http.StatusMultipleChoices {
			x.pause()
		}
	}
	if err != nil || x.decision == nil {
		return response, err
	}
	if x.changed == nil {
		x.place.Withdraw()
	}
	x.outcome.Status = response.StatusCode
	x.outcome.FirstByteMS = float64(time.Since(started).Microseconds()) / 1000
	x.safely("watch", func() { x.watch(response) })
	return response, nil
}

func pauseNote(st step.Step, kind wire.EditKind) string {
	return fmt.Sprintf("%s%s/%s/%s", PausePrefix, kind, st.Model, st.Account)
}

func (x *exchange) pause() {
	until := x.now().Add(pauseLasts)
	for _, edit := range x.added {
		x.proxy.app.Store.SaveNote(x.ctx, pauseNote(x.step, edit.Kind), Pause{edit.Kind, x.step.Model, until}, until)
	}
}

func (x *exchange) paused(st step.Step, kind wire.EditKind) bool {
	// A store that cannot be read takes no new edit either.
	found, _ := x.proxy.app.Store.Note(x.ctx, pauseNote(st, kind), x.now(), new(Pause))
	return found
}

// now is the router's clock, so that a pause and a price are read at the same time.
func (x *exchange) now() time.Time {
	if now := x.proxy.app.Router.Now; now != nil {
		return now()
	}
	return time.Now()
}
