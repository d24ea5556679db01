package standin

import (
	"fmt"
	"maps"
	"net/http"
	"time"
)

// An exchange is one HTTP request being answered. A dialect fills in the Request, then ends with exactly one of
// refuse, sendJSON and sendEvents, which record it.
type exchange struct {
	*Request
	server *Server
	w      http.ResponseWriter
	in     *http.Request
}

// A refusal is an error reply, before a dialect gives it a shape.
type refusal struct {
	status  int
	message string
	param   string
	code    string
}

func invalid(format string, args ...any) *refusal {
	return &refusal{status: http.StatusBadRequest, message: fmt.Sprintf(format, args...)}
}

// answer picks the scripted reply and, unless that is an error, bills the prompt against the cache.
func (s *Server) answer(r *Request, p prompt) *refusal {
	r.Reply = s.pick(r)
	if r.Reply.Status != 0 {
		return &refusal{status: r.Reply.Status, message: r.Reply.Text}
	}
	s.bill(r, p)
	return nil
}

func (x *exchange) refuse(r *refusal, shape func(*Request, *refusal) object) {
	x.Error = r.message
	x.sendJSON(r.status, shape(x.Request, r))
}

func (x *exchange) sendJSON(status int, body object) {
	data := marshal(body)
	x.begin(status, "application/json")
	if x.Reply.Broken {
		x.write(data[:len(data)/2])
		panic(http.ErrAbortHandler)
	}
	x.write(data)
}

// sendEvents streams server-sent events, each named after its "type" if it has one.
func (x *exchange) sendEvents(events []object) {
	x.begin(http.StatusOK, "text/event-stream")
	for i, event := range events {
		if i == 1 && x.Reply.Broken {
			panic(http.ErrAbortHandler)
		}
		if i == 1 && x.Reply.Hold != nil {
			select {
			case <-x.Reply.Hold:
			case <-x.in.Context().Done():
			}
		}
		var frame []byte
		if name := text(event, "type"); name != "" {
			frame = fmt.Appendf(frame, "event: %s\n", name)
		}
		x.write(fmt.Appendf(frame, "data: %s\n\n", marshal(event)))
	}
}

// begin records the request before any byte goes back, so a test that has seen the reply can see the record.
func (x *exchange) begin(status int, contentType string) {
	x.Status = status
	x.server.record(x.Request)
	select {
	case <-time.After(x.Reply.Delay):
	case <-x.in.Context().Done():
	}
	x.w.Header().Set("Content-Type", contentType)
	maps.Copy(x.w.Header(), x.Reply.Header)
	x.w.WriteHeader(status)
}

// write ignores errors: a client may hang up at any time.
func (x *exchange) write(data []byte) {
	_, _ = x.w.Write(data)
	_ = http.NewResponseController(x.w).Flush()
}
