package proxy

import (
	"sync"

	"effort/internal/wire"
)

// steering holds the input that a client has queued at the provider, by the response that it follows.
type steering struct {
	lock   sync.Mutex
	inputs map[string][]wire.Value
	bytes  int
}

// queue forgets input past the limit for a body, which only costs the cache if the client reconnects.
func (s *steering) queue(response string, input wire.Value) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.inputs == nil {
		s.inputs = map[string][]wire.Value{}
	}
	if input.Present() && s.bytes+len(input.Raw) <= maxBody {
		s.inputs[response] = append(s.inputs[response], input)
		s.bytes += len(input.Raw)
	}
}

func (s *steering) take(response string) []wire.Value {
	s.lock.Lock()
	defer s.lock.Unlock()
	inputs := s.inputs[response]
	delete(s.inputs, response)
	for _, input := range inputs {
		s.bytes -= len(input.Raw)
	}
	return inputs
}
