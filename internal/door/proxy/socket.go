package proxy

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
)

var errRelayed = errors.New("the upstream's refusal was relayed")

// socket relays one WebSocket connection of the Responses API, message by message. One goroutine reads
// each side.
type socket struct {
	// handshake is the pattern for each request's exchange.
	handshake        exchange
	client, upstream *websocket.Conn
	// header came with the upstream's handshake, and goes with the first reply.
	header http.Header

	// relaying is held for reading while a message is on its way through.
	relaying sync.RWMutex

	mu    sync.Mutex
	lanes map[string]*lane
	steering
}

// serveSocket connects to the upstream first, so that the client gets the upstream's own answer.
func (x *exchange) serveSocket() {
	upstream, response, err := x.dialSocket() //nolint:bodyclose // The connection owns it.
	if err != nil {
		if !errors.Is(err, errRelayed) {
			x.unreachable(x.w, x.in, err)
		}
		return
	}
	defer func() { _ = upstream.CloseNow() }()
	maps.Copy(x.w.Header(), withoutHandshake(response.Header))
	client, err := websocket.Accept(x.w, x.in, &websocket.AcceptOptions{Subprotocols: strings.Fields(upstream.Subprotocol())})
	if err != nil {
		// Accept has answered.
		return
	}
	defer func() { _ = client.CloseNow() }()
	// readClient applies the limit, and says why.
	client.SetReadLimit(-1)
	upstream.SetReadLimit(largeBodies)
	s := &socket{handshake: *x, client: client, upstream: upstream, header: response.Header, lanes: map[string]*lane{}}
	s.relay()
}

func (x *exchange) dialSocket() (*websocket.Conn, *http.Response, error) {
	options := &websocket.DialOptions{
		HTTPHeader: withoutHandshake(x.in.Header),
		HTTPClient: &http.Client{Transport: transportFunc(x.sendHandshake)},
	}
	stripOurs(options.HTTPHeader)
	if offered := x.in.Header.Values("Sec-Websocket-Protocol"); len(offered) > 0 {
		options.Subprotocols = strings.Fields(strings.ReplaceAll(strings.Join(offered, ","), ",", " "))
	}
	if strings.Contains(x.in.Header.Get("Sec-Websocket-Extensions"), "permessage-deflate") {
		options.CompressionMode = websocket.CompressionContextTakeover
	}
	return websocket.Dial(x.in.Context(), x.target.String(), options)
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// sendHandshake relays any answer but an upgrade whole, since its status tells the client whether to fall back.
func (x *exchange) sendHandshake(r *http.Request) (*http.Response, error) {
	if r.Header.Get("User-Agent") == "" {
		// This keeps Go from adding its own.
		r.Header.Set("User-Agent", "")
	}
	response, err := x.proxy.options.Transport.RoundTrip(r)
	if err != nil || response.StatusCode == http.StatusSwitchingProtocols {
		return response, err
	}
	defer response.Body.Close()
	_ = x.anchorRedirect(response) // never fails
	maps.Copy(x.w.Header(), withoutHandshake(response.Header))
	x.w.WriteHeader(response.StatusCode)
	_, _ = io.Copy(x.w, response.Body)
	return nil, errRelayed
}

// withoutHandshake returns a copy without the headers that belong to one hop.
func withoutHandshake(header http.Header) http.Header {
	header = header.Clone()
	maps.DeleteFunc(header, func(name string, _ []string) bool {
		return name == "Connection" || name == "Upgrade" || name == "Keep-Alive" ||
			strings.HasPrefix(name, "Sec-Websocket-") || strings.HasPrefix(name, "Proxy-")
	})
	return header
}

func (s *socket) relay() {
	connected, disconnect := context.WithCancel(s.handshake.ctx)
	defer disconnect()
	defer context.AfterFunc(s.handshake.proxy.closing, func() { s.closeWhenIdle(connected) })()
	var wg sync.WaitGroup
	wg.Go(func() {
		err := s.readUpstream()
		disconnect()
		s.relayWithheld()
		closeLike(s.client, err)
	})
	var err error
	for err == nil {
		err = s.readClient(connected)
	}
	closeLike(s.upstream, err)
	wg.Wait()
	for _, l := range s.lanes {
		for _, c := range l.calls {
			c.finish()
		}
	}
}

type message struct {
	kind websocket.MessageType
	data []byte
}

// readUpstream relays messages until one side fails.
func (s *socket) readUpstream() error {
	for {
		kind, data, err := s.upstream.Read(s.handshake.ctx)
		if err == nil {
			s.relaying.RLock()
			err = s.fromUpstream(message{kind, data})
			s.relaying.RUnlock()
		}
		if err != nil {
			return err
		}
	}
}

// readClient relays one message, which must keep coming once it has begun.
func (s *socket) readClient(connected context.Context) error {
	kind, r, err := s.client.Reader(s.handshake.ctx)
	if err != nil {
		return err
	}
	s.relaying.RLock()
	defer s.relaying.RUnlock()
	memory := s.handshake.proxy.newReservation(connected)
	data, err := readBounded(withStallLimit(r, s.handshake.proxy.options.Stall, s.client), 0, memory)
	memory.release()
	if errors.Is(err, errTooLarge) {
		_ = s.refuse(tooLarge, "")
		_ = s.client.Close(websocket.StatusMessageTooBig, "the message is too large")
	}
	if err != nil {
		return err
	}
	return s.fromClient(connected, message{kind, data})
}

// withStallLimit reads in small pieces, because the connection returns only when it has filled its buffer.
func withStallLimit(r io.Reader, stall time.Duration, conn *websocket.Conn) io.Reader {
	const piece = 64 << 10
	return readerFunc(func(p []byte) (int, error) {
		defer time.AfterFunc(stall, func() { _ = conn.CloseNow() }).Stop()
		return r.Read(p[:min(len(p), piece)])
	})
}

func (s *socket) write(to *websocket.Conn, m message) error {
	ctx, cancel := context.WithTimeout(s.handshake.ctx, readerStall)
	defer cancel()
	return to.Write(ctx, m.kind, m.data)
}

// closeLike ends a connection as the other one ended: with the same status, or broken.
func closeLike(conn *websocket.Conn, err error) {
	if closed, ok := errors.AsType[websocket.CloseError](err); ok {
		_ = conn.Close(closed.Code, closed.Reason)
	}
	_ = conn.CloseNow()
}
