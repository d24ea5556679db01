package headless

import (
	"bufio"
	"context"
	"io"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"effort/internal/client/launch"
	"effort/internal/router/step"
)

// maxEventBytes bounds a line of a client's output. A longer one is skipped.
const maxEventBytes = 16 << 20

// turn is a call in progress.
type turn struct {
	Call
	run  *launch.Run
	stop context.CancelCauseFunc

	// mu guards the rest, which the client's output and the proxy both add to.
	mu    sync.Mutex
	reply Reply
	// costs holds each request's, so that a later figure replaces an earlier one.
	costs map[string]float64
	// failure is the client's word on why it gave up.
	failure string
	// ranOut says that the client stopped at a limit of the user's, so its work stands to be checked.
	ranOut bool
	// streaming is the reply that is coming in.
	streaming struct {
		id    string
		usage step.Usage
	}
}

func newTurn(call Call, run *launch.Run, stop context.CancelCauseFunc) *turn {
	call.Resume.opened = call.Resume.opened.Or(call.Level)
	return &turn{
		Call: call, run: run, stop: stop,
		reply: Reply{Conversation: call.Resume, Model: call.Model, Level: call.Level},
		costs: map[string]float64{},
	}
}

func (t *turn) result() Reply {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.reply
}

func (t *turn) readEvents(output io.Reader, read func(*turn, gjson.Result)) {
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

// chargeUsage prices a request from the catalog.
func (t *turn) chargeUsage(request, modelID string, usage step.Usage) {
	if usage == (step.Usage{}) {
		return
	}
	model := t.run.App.Settings().Catalog.Lookup(modelID, time.Now())
	t.reply.Unpriced = t.reply.Unpriced || !model.Priced()
	t.charge(request, model.Cost(usage))
}

func (t *turn) charge(request string, cost float64) {
	if cost <= t.costs[request] {
		return
	}
	t.reply.Cost += cost - t.costs[request]
	t.costs[request] = cost
	if !t.Afford(t.reply.Cost) {
		t.stop(ErrUnaffordable)
	}
}
