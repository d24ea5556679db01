package standin

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"
)

// AcceptSockets makes the Responses API take WebSocket upgrades, which it otherwise refuses with 426.
func (s *Server) AcceptSockets() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets = true
}

// A connection answers one WebSocket's frames in order, whatever their lanes.
type connection struct {
	server    *Server
	conn      *websocket.Conn
	handshake *Request
	ctx       context.Context
	frames    chan []byte
	// waiting holds the requests that came while a response was held.
	waiting [][]byte
	// local holds the responses that only this connection knows, and steered the input queued after them.
	local   map[string][]object
	steered map[string]items
}

func (s *Server) serveSocket(x *exchange) {
	s.mu.Lock()
	accepts := s.sockets
	s.mu.Unlock()
	refused := checkOpenAILogin(x.Request)
	if !accepts {
		refused = &refusal{status: http.StatusUpgradeRequired, message: "WebSocket is not available; use HTTP."}
	}
	if refused != nil {
		x.refuse(refused, openAIError)
		return
	}
	if x.viaChatGPT() {
		setCodexHeaders(x.w.Header(), x.Request)
	}
	x.Status = http.StatusSwitchingProtocols
	s.record(x.Request)
	conn, err := websocket.Accept(x.w, x.in, &websocket.AcceptOptions{CompressionMode: websocket.CompressionContextTakeover})
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1)
	ctx, cancel := context.WithCancel(x.in.Context())
	defer cancel()
	c := &connection{server: s, conn: conn, handshake: x.Request, ctx: ctx, frames: make(chan []byte), local: map[string][]object{}, steered: map[string]items{}}
	go c.read(cancel)
	for frame := c.next(); frame != nil; frame = c.next() {
		if gjson.GetBytes(frame, "type").Str == "response.steer" {
			c.steer(frame, "")
		} else {
			c.create(frame)
		}
	}
}

func (c *connection) read(cancel func()) {
	defer cancel()
	for {
		_, frame, err := c.conn.Read(c.ctx)
		if err != nil {
			return
		}
		select {
		case c.frames <- frame:
		case <-c.ctx.Done():
		}
	}
}

func (c *connection) next() (frame []byte) {
	if len(c.waiting) > 0 {
		frame, c.waiting = c.waiting[0], c.waiting[1:]
		return frame
	}
	select {
	case frame = <-c.frames:
	case <-c.ctx.Done():
	}
	return frame
}

func (c *connection) send(lane string, event object) {
	if lane != "" {
		event = with(event, object{"stream_id": lane})
	}
	// A client may hang up at any time.
	_ = c.conn.Write(c.ctx, websocket.MessageText, marshal(event))
}

// arrive gives a frame the headers of the handshake, and in their place those that Codex repeats in the frame.
func (c *connection) arrive(frame []byte) *Request {
	header := c.handshake.Header.Clone()
	for name, value := range gjson.GetBytes(frame, "client_metadata").Map() {
		if strings.HasPrefix(name, "x-") {
			header.Set(name, value.Str)
		}
	}
	r := c.server.arrive(&http.Request{Method: c.handshake.Method, URL: &url.URL{Path: c.handshake.Path}, Header: header})
	r.Socket, r.Raw, r.Body = true, frame, frame
	return r
}

func (c *connection) create(frame []byte) {
	r, lane := c.arrive(frame), gjson.GetBytes(frame, "stream_id").Str
	previous := r.Get("previous_response_id").Str
	if queued := c.steered[previous]; len(queued) > 0 {
		c.local[previous] = slices.Concat(c.local[previous], queued)
		delete(c.steered, previous)
	}
	call, refused := c.server.readResponses(r, c.local)
	if refused == nil && r.Get("type").Str != "response.create" {
		refused = invalid("Expected a 'response.create' message.").about("type", "invalid_value")
	}
	if refused == nil {
		refused = c.server.answer(r, call.prompt())
	}
	if refused != nil {
		r.Status, r.Error = refused.status, refused.message
		c.server.record(r)
		c.send(lane, with(openAIError(r, refused), object{"type": "error", "status": refused.status}))
		return
	}
	if r.Kind == WarmUp {
		// What a warm-up caches and costs is not documented, so no request is held to have lost it.
		r.Cache = ""
	}
	response := call.response(r)
	c.local[text(response, "id")] = call.history(response)
	c.server.keepResponse(call, response)
	r.Status = http.StatusOK
	c.server.record(r)
	c.stream(r, lane, response)
	c.takeUpSteering(r, lane, text(response, "id"))
}

func (c *connection) stream(r *Request, lane string, response object) {
	select {
	case <-time.After(r.Reply.Delay):
	case <-c.ctx.Done():
	}
	for i, event := range responseEvents(response) {
		if i == 1 && r.Reply.Broken {
			_ = c.conn.CloseNow()
			return
		}
		if i == 1 && r.Reply.Hold != nil {
			c.hold(r.Reply.Hold, lane)
		}
		c.send(lane, event)
	}
}

// hold takes steering until the reply may go on.
func (c *connection) hold(until <-chan struct{}, lane string) {
	for {
		select {
		case frame := <-c.frames:
			if gjson.GetBytes(frame, "type").Str == "response.steer" {
				c.steer(frame, lane)
			} else {
				c.waiting = append(c.waiting, frame)
			}
		case <-until:
			return
		case <-c.ctx.Done():
			return
		}
	}
}

func (c *connection) steer(frame []byte, lane string) {
	var steer struct {
		Type     string `json:"type"`
		Previous string `json:"previous_response_id"`
		Input    items  `json:"input"`
	}
	decoder := json.NewDecoder(bytes.NewReader(frame))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&steer)
	event := object{"type": "response.steer.accepted", "steer": object{"previous_response_id": steer.Previous}}
	if err != nil || c.local[steer.Previous] == nil || len(steer.Input) == 0 ||
		slices.ContainsFunc(steer.Input, func(item object) bool { return item["role"] != "user" }) {
		c.send(lane, with(event, object{"type": "response.steer.failed", "error": object{"message": "The input cannot steer this response."}}))
		return
	}
	c.steered[steer.Previous] = append(c.steered[steer.Previous], steer.Input...)
	c.send(lane, event)
}

// takeUpSteering starts a successor with the same settings, unless the response waits for tool results.
func (c *connection) takeUpSteering(r *Request, lane, id string) {
	if len(c.steered[id]) == 0 {
		return
	}
	if len(r.Reply.Calls) > 0 {
		c.send(lane, object{"type": "response.steer.pending", "reason": "waiting_for_required_input", "steer": object{"previous_response_id": id}})
		return
	}
	var settings object
	if json.Unmarshal(r.Body, &settings) == nil {
		c.create(marshal(with(settings, object{"previous_response_id": id, "input": []object{}})))
	}
}
