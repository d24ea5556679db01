package responses

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"effort/internal/wire"
)

// FrameKind sorts the messages of a WebSocket connection by what a relay has to do about them.
type FrameKind int

// The kinds of frame. The client sends Create and Steer, and the provider the rest.
const (
	OtherFrame FrameKind = iota
	Create
	// Steer queues input for whatever continues a response.
	Steer
	// SteerFailed hands that input back.
	SteerFailed
	Created
	// Progress is any later event of a response.
	Progress
	Error
)

// A Frame is what a message says about its place among the others.
type Frame struct {
	Kind FrameKind
	// Lane is the stream_id. Each lane answers its requests in order.
	Lane string
	// Response is the id of the response that is steered.
	Response string
	Input    wire.Value
	Status   int
	// Last says that the event ends its response.
	Last bool
	// Event is the whole message.
	Event wire.Value
}

var lastEvents = []string{"response.completed", "response.incomplete", "response.failed"}

// ReadFrame reads a message from either side. One that cannot be read has no Event.
func ReadFrame(message []byte) Frame {
	var f Frame
	var name string
	s := wire.NewScanner(message)
	f.Event = s.Object(func(key []byte) {
		switch string(key) {
		case "type":
			name = s.Value().Text()
		case "stream_id":
			f.Lane = s.Value().Text()
		case "previous_response_id":
			f.Response = s.Value().Text()
		case "steer":
			f.Response = s.Value().Get("previous_response_id").Text()
		case "input":
			f.Input = s.Value()
		case "status", "status_code":
			f.Status = s.Value().Int()
		}
	})
	if s.Close() != nil {
		return Frame{}
	}
	f.Last = slices.Contains(lastEvents, name)
	if f.Kind = frameKind(name); f.Kind == Error && f.Status == 0 {
		f.Status = http.StatusInternalServerError
		if f.Event.Get("error", "type").Text() == "invalid_request_error" {
			f.Status = http.StatusBadRequest
		}
	}
	return f
}

var frameKinds = map[string]FrameKind{
	"response.create": Create, "response.steer": Steer, "response.steer.failed": SteerFailed, "response.created": Created, "error": Error,
}

func frameKind(name string) FrameKind {
	if frameKinds[name] == OtherFrame && strings.HasPrefix(name, "response.") && !strings.HasPrefix(name, "response.steer.") {
		return Progress
	}
	return frameKinds[name]
}

// Successor returns the request that stands for a response which the provider starts by itself after
// steering. It has the settings of the request before it.
func Successor(before wire.Request, response string) []byte {
	r := before.(*request)
	body := []byte(`{"previous_response_id":` + wire.Quote(response))
	for _, key := range []string{"model", "reasoning", "store", "client_metadata", "prompt_cache_options"} {
		if value := r.fields[key]; value.Present() {
			body = append(append(body, `,"`+key+`":`...), value.Raw...)
		}
	}
	return append(body, '}')
}

// ErrorFrame turns an error body into the event that reports it on a lane.
func ErrorFrame(body []byte, status int, lane string) []byte {
	members := `"type":"error","status":` + strconv.Itoa(status) + ","
	if lane != "" {
		members += `"stream_id":` + wire.Quote(lane) + ","
	}
	return bytes.Join(wire.Pieces(body, []wire.Splice{wire.Insert(1, members)}), nil)
}
