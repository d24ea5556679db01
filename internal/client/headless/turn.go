package headless

import (
	"bufio"
	"context"
	"io"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"effort/internal/client/launch"
	"effort/internal/router"
	"effort/internal/router/record"
	"effort/internal/router/step"
)

// maxEventBytes bounds a line of a client's output. A longer one is skipped.
const maxEventBytes = 16 << 20

// Turn is a call in progress, as a Driver sees it.
type Turn struct {
	Call
	Run  *launch.Run
	stop context.CancelCauseFunc

	// mu guards the rest, which the client's output and the proxy both add to. It is held during Driver.Read.
	mu    sync.Mutex
	Reply Reply
	// Failure is the client's word on why it gave up.
	Failure string
	// RanOut says that the client stopped at a limit of the user's, so its work stands to be checked.
	RanOut bool
	// Streaming is the model's reply that is coming in.
	Streaming struct {
		ID    string
		Usage step.Usage
	}
	// costs holds each request's, so that a later figure replaces an earlier one.
	costs map[string]float64
}

// GiveUp stops a client that keeps retrying what the provider keeps refusing.
func (t *Turn) GiveUp(reason string) {
	t.Failure = reason
	t.stop(errRefused)
}

func (t *Turn) result() Reply {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.Reply
}

func (t *Turn) readEvents(output io.Reader, read func(*Turn, gjson.Result)) {
	for {
		lines := bufio.NewScanner(output)
		lines.Buffer(nil, maxEventBytes)
		for lines.Scan() {
			t.mu.Lock()
			read(t, gjson.Parse(lines.Text()))
			t.mu.Unlock()
		}
		if lines.Err() == nil {
			return
		}
	}
}

// ChargeUsage prices a request from the catalog. A request that is charged again adds only what it has grown by.
func (t *Turn) ChargeUsage(request, modelID string, usage step.Usage) {
	if usage == (step.Usage{}) {
		return
	}
	model := t.Run.App.Settings().Catalog.Lookup(modelID, time.Now())
	t.Reply.Unpriced = t.Reply.Unpriced || !model.Priced()
	cost := max(model.Cost(usage), t.costs[request])
	t.Charge(cost - t.costs[request])
	t.costs[request] = cost
}

// Charge adds dollars to the turn's cost, and ends a turn that the caller cannot afford.
func (t *Turn) Charge(dollars float64) {
	if dollars <= 0 {
		return
	}
	if t.Reply.Cost += dollars; !t.Afford(t.Reply.Cost) {
		t.stop(ErrUnaffordable)
	}
}

// Metered returns a store that charges the turn for the records on their way to another.
func (t *Turn) Metered(store router.Store) router.Store { return meter{store, t} }

type meter struct {
	router.Store
	turn *Turn
}

func (m meter) SaveRecord(ctx context.Context, rec record.Record) {
	m.Store.SaveRecord(ctx, rec)
	t := m.turn
	t.mu.Lock()
	defer t.mu.Unlock()
	if rec.Loop == step.Main {
		t.Reply.Model, t.Reply.Level = rec.Model, rec.Sent.Or(t.Level)
	}
	t.ChargeUsage(rec.ID, rec.Model, rec.Usage)
}
