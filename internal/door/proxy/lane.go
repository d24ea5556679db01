package proxy

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/coder/websocket"

	"effort/internal/wire"
	"effort/internal/wire/responses"
)

// A lane is a stream of a WebSocket connection, on which requests are answered in order.
type lane struct {
	calls []*call
	// successor stands for the response that the provider would start by itself after the last one.
	successor []byte
}

// A call is an exchange over WebSocket. Once it is on its lane it belongs to the upstream's goroutine.
type call struct {
	exchange
	sent  time.Time
	watch func(wire.Value)
	// taken is closed when the request will not be sent again.
	taken chan struct{}
	begun bool
	// withheld is the error that made us send the request again, until the provider answers that.
	withheld []byte
}

func (s *socket) fromClient(connected context.Context, m message) error {
	var frame responses.Frame
	if m.kind == websocket.MessageText {
		frame = responses.ReadFrame(m.data)
	}
	if frame.Kind == responses.Steer {
		s.queue(frame.Response, frame.Input)
	}
	// A message that cannot be read takes its place on the lane too, since the provider will answer it.
	if frame.Kind != responses.Create && (frame.Event.Present() || m.kind != websocket.MessageText) {
		return s.write(s.upstream, m)
	}
	if last := s.newest(frame.Lane); last != nil {
		// Sending that one again would otherwise change the order.
		select {
		case <-last.taken:
		case <-connected.Done():
			return connected.Err()
		}
	}
	c, refused := s.open(m.data, frame.Response, false)
	if refused != nil {
		return s.refuse(refused, frame.Lane)
	}
	m.data = c.best().bytes()
	s.join(frame.Lane, c)
	return s.write(s.upstream, m)
}

// open routes a request that continues the response previous, if any.
func (s *socket) open(body []byte, previous string, fixed bool) (c *call, refused *refusal) {
	c = &call{exchange: s.handshake, taken: make(chan struct{})}
	c.config = c.proxy.config()
	c.raw, c.kept, c.queued, c.fixed = body, payload{pieces: [][]byte{body}}, s.take(previous), fixed
	c.safely("route", func() { refused = c.route() })
	c.sent = time.Now()
	return c, refused
}

func (s *socket) fromUpstream(m message) error {
	frame := responses.ReadFrame(m.data)
	if frame.Kind == responses.SteerFailed {
		s.take(frame.Response)
	}
	c := s.oldest(frame.Lane)
	if c == nil && frame.Kind == responses.Created {
		c = s.succeed(frame.Lane)
	}
	if c == nil {
		return s.write(s.client, m)
	}
	if frame.Kind == responses.Error && frame.Status == http.StatusBadRequest && !c.begun && c.changed != nil {
		c.withdraw(refusedWithChange)
		c.withheld = m.data
		// If the upstream has gone, the next read says how.
		_ = s.write(s.upstream, message{websocket.MessageText, c.kept.bytes()})
		return nil
	}
	s.see(c, frame)
	if frame.Kind == responses.Error || frame.Last {
		c.finish()
		s.leave(frame.Lane, c)
	}
	return s.write(s.client, m)
}

func (s *socket) see(c *call, frame responses.Frame) {
	if !c.begun && (frame.Kind == responses.Created || frame.Kind == responses.Progress || frame.Kind == responses.Error) {
		c.begin(frame)
	}
	if c.decision == nil {
		return
	}
	c.safely("watch", func() {
		if c.watch == nil {
			c.watch, s.header = c.dialect.Watch(s.header, &c.reply), nil
		}
		c.watch(frame.Event)
		c.storeProgress()
	})
}

func (c *call) begin(frame responses.Frame) {
	status := frame.Status
	if frame.Kind != responses.Error {
		if status = http.StatusOK; c.withheld != nil {
			c.pause()
		}
	}
	if c.decision != nil {
		c.answered(status, c.sent)
	}
	c.begun, c.withheld = true, nil
	close(c.taken)
}

// succeed follows a response that nobody asked for, which is how the provider takes up steering.
func (s *socket) succeed(name string) *call {
	s.mu.Lock()
	var body []byte
	if l := s.lanes[name]; l != nil {
		body = l.successor
	}
	s.mu.Unlock()
	c, _ := s.open(body, responses.ReadFrame(body).Response, true)
	s.join(name, c)
	return c
}

// relayWithheld gives the client the errors whose second attempt got no answer.
func (s *socket) relayWithheld() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.lanes {
		if len(l.calls) > 0 && l.calls[0].withheld != nil {
			c := l.calls[0]
			c.answered(http.StatusBadRequest, c.sent)
			c.finish()
			_ = s.write(s.client, message{websocket.MessageText, c.withheld})
		}
	}
}

func (s *socket) refuse(r *refusal, lane string) error {
	body, err := json.Marshal(s.handshake.provider.Error(r.status, r.message))
	if err != nil {
		return err
	}
	return s.write(s.client, message{websocket.MessageText, responses.ErrorFrame(body, r.status, lane)})
}

func (s *socket) oldest(name string) *call {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.lanes[name]; l != nil && len(l.calls) > 0 {
		return l.calls[0]
	}
	return nil
}

func (s *socket) newest(name string) *call {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.lanes[name]; l != nil && len(l.calls) > 0 {
		return l.calls[len(l.calls)-1]
	}
	return nil
}

func (s *socket) join(name string, c *call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lanes[name] == nil {
		s.lanes[name] = &lane{}
	}
	s.lanes[name].calls = append(s.lanes[name].calls, c)
}

func (s *socket) leave(name string, c *call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.lanes[name]
	l.calls, l.successor = slices.Delete(l.calls, 0, 1), nil
	if c.decision != nil && c.reply.ID != "" {
		l.successor = responses.Successor(c.request, c.reply.ID)
	}
}

func (p payload) bytes() []byte {
	if len(p.pieces) == 1 {
		return p.pieces[0]
	}
	return bytes.Join(p.pieces, nil)
}
