package proxy

import (
	"context"
	"time"

	"github.com/coder/websocket"
)

// CloseSockets ends each WebSocket, now and later, as soon as it has no reply in flight. A client keeps its
// connection between turns, so a server that waited for it would never stop.
func (p *Proxy) CloseSockets() { p.closeSockets() }

func (s *socket) closeWhenIdle(connected context.Context) {
	const lookEvery = 20 * time.Millisecond
	for !s.closeIfIdle() {
		select {
		case <-connected.Done():
			return
		case <-time.After(lookEvery):
		}
	}
}

func (s *socket) closeIfIdle() bool {
	if !s.relaying.TryLock() {
		return false
	}
	defer s.relaying.Unlock()
	if s.awaitsReply() {
		return false
	}
	_ = s.client.Close(websocket.StatusServiceRestart, "the server is restarting: connect again")
	return true
}

func (s *socket) awaitsReply() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.lanes {
		if len(l.calls) > 0 {
			return true
		}
	}
	return false
}
