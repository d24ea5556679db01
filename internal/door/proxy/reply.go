package proxy

import (
	"compress/gzip"
	"io"
	"iter"
	"net/http"
	"time"

	"effort/internal/wire"
)

// readerStall is how long a client may leave a piece of its reply unread.
const readerStall = 2 * time.Minute

// replyWatcher reads a reply as it passes. It has dealt with each piece before the client gets it, and holds none back.
type replyWatcher struct {
	io.ReadCloser
	x *exchange
	// feed is nil after a fault, from when the reply only passes.
	feed func(piece []byte)
	stop func()
}

func (x *exchange) watch(response *http.Response) {
	stream := &wire.Stream{Event: x.dialect.Watch(response.Header, &x.reply)}
	if response.StatusCode >= http.StatusMultipleChoices {
		// The client may retry at once.
		x.finish()
		return
	}
	t := &replyWatcher{ReadCloser: response.Body, x: x, stop: func() {}}
	name := codingName(response.Header)
	if c, known := codings[name]; known {
		t.feed, t.stop = decodeInto(stream, c)
	} else if name == "" {
		t.feed = func(piece []byte) { _, _ = stream.Write(piece) }
	} else {
		x.proxy.unreadable.Store(x.target.Host, true)
	}
	response.Body = t
}

func (t *replyWatcher) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	if n > 0 && t.feed != nil && !t.x.safely("watch", func() { t.see(p[:n]) }) {
		t.feed = nil
	}
	if err != nil {
		t.x.finish()
	}
	_ = http.NewResponseController(t.x.w).SetWriteDeadline(time.Now().Add(readerStall))
	return n, err
}

func (t *replyWatcher) see(piece []byte) {
	t.feed(piece)
	t.x.storeProgress()
}

func (t *replyWatcher) Close() error {
	t.x.safely("watch", t.stop)
	return t.ReadCloser.Close()
}

// decodeInto turns a decompressor, which pulls its input, into something that is fed. It runs as a coroutine:
// feed returns when the decompressor has written all that it can and asks for more.
func decodeInto(w io.Writer, c coding) (feed func([]byte), stop func()) {
	var pending []byte
	resume, stop := iter.Pull(func(wait func(struct{}) bool) {
		reader, err := c.reader(readerFunc(func(p []byte) (int, error) {
			if len(pending) == 0 && !wait(struct{}{}) {
				return 0, io.EOF
			}
			n := copy(p, pending)
			pending = pending[n:]
			return n, nil
		}))
		if err != nil {
			return
		}
		defer reader.Close()
		if zipped, ok := reader.(*gzip.Reader); ok {
			// Otherwise it keeps its last bytes back while it looks for another stream.
			zipped.Multistream(false)
		}
		// A damaged reply is for the client to find out about.
		_, _ = io.Copy(w, reader)
	})
	return func(piece []byte) {
		pending = piece
		resume()
	}, stop
}
