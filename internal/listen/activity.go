package listen

import (
	"net/http"
	"sync"
	"time"
)

// activity knows when no handler is running, which http.Server.Close does not wait for.
type activity struct {
	next    http.Handler
	running sync.RWMutex
}

func (a *activity) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.running.RLock()
	defer a.running.RUnlock()
	a.next.ServeHTTP(w, r)
}

func (a *activity) wait(patience time.Duration) {
	idle := make(chan struct{})
	go func() {
		a.running.Lock()
		defer a.running.Unlock()
		close(idle)
	}()
	select {
	case <-idle:
	case <-time.After(patience):
	}
}
