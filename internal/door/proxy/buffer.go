package proxy

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
)

// idleBodies holds buffers for request bodies. To clear and collect a new one costs more than to fill it.
var idleBodies sync.Pool

// A loan is the buffer of one request's body. It goes back when the exchange and every upload are done with
// it, since a transport may still be sending after the reply has ended.
type loan struct {
	buffer *[]byte
	users  atomic.Int32
}

// take returns a buffer with leftovers in it. Only the first call borrows one, and a nil loan never does.
func (l *loan) take(size int) []byte {
	if l == nil || l.buffer != nil || size > smallBody {
		return make([]byte, size)
	}
	// A small body must not hold a large buffer for as long as its reply takes.
	if l.buffer, _ = idleBodies.Get().(*[]byte); l.buffer == nil || len(*l.buffer) < size || len(*l.buffer) > 4*size {
		// The conversation's next requests will be a little longer.
		l.buffer = new(make([]byte, size+size/8))
	}
	return (*l.buffer)[:size:size]
}

// use keeps the buffer until done is called.
func (l *loan) use() (done func()) {
	if l == nil {
		return func() {}
	}
	l.users.Add(1)
	return func() {
		if l.users.Add(-1) == 0 && l.buffer != nil {
			idleBodies.Put(l.buffer)
		}
	}
}

// An upload is a body on its way upstream. HTTP/2 closes one while it is being read, so Close waits for that.
type upload struct {
	mu   sync.Mutex
	rest net.Buffers
	// done is nil once the upload is closed.
	done func()
}

func (u *upload) Read(p []byte) (int, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.done == nil {
		return 0, net.ErrClosed
	}
	return u.rest.Read(p)
}

// WriteTo holds no lock while it writes, because a stalled upstream must not stall Close.
func (u *upload) WriteTo(w io.Writer) (int64, error) {
	u.mu.Lock()
	rest, done := u.rest, u.done
	u.rest, u.done = nil, func() {}
	u.mu.Unlock()
	if done == nil {
		return 0, net.ErrClosed
	}
	defer done()
	return rest.WriteTo(w)
}

func (u *upload) Close() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.done != nil {
		u.done()
	}
	u.rest, u.done = nil, nil
	return nil
}

// bufferPool holds the buffers that replies are copied through.
type bufferPool struct{ idle sync.Pool }

type copyBuffer [32 << 10]byte

func (p *bufferPool) Get() []byte {
	if buffer, ok := p.idle.Get().(*copyBuffer); ok {
		return buffer[:]
	}
	return new(copyBuffer)[:]
}

func (p *bufferPool) Put(buffer []byte) { p.idle.Put((*copyBuffer)(buffer)) }
