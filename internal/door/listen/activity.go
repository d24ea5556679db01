package listen

import (
	"context"
	"net"
	"net/http"
	"sync"
)

// activity knows when no handler is running. http.Server.Close does not wait for that, and neither it nor
// Shutdown knows of a connection that a handler has taken over.
type activity struct {
	next    http.Handler
	running sync.RWMutex
	// cutOff ends lasts, and so closes the connection of every running handler.
	lasts  context.Context
	cutOff context.CancelFunc
}

func newActivity(next http.Handler) *activity {
	a := &activity{next: next}
	a.lasts, a.cutOff = context.WithCancel(context.Background())
	return a
}

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

func (a *activity) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.running.RLock()
	defer a.running.RUnlock()
	conn := r.Context().Value(connKey{}).(net.Conn)
	defer context.AfterFunc(a.lasts, func() { _ = conn.Close() })()
	a.next.ServeHTTP(w, r)
}

func (a *activity) wait(ctx context.Context) {
	idle := make(chan struct{})
	go func() {
		a.running.Lock()
		defer a.running.Unlock()
		close(idle)
	}()
	select {
	case <-idle:
	case <-ctx.Done():
	}
}
