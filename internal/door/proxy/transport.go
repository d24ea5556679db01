package proxy

import (
	"context"
	"io"
	"net"
	"net/http"
)

func newTransport() *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// Otherwise it would ask for gzip on the client's behalf.
	transport.DisableCompression = true
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	dial := transport.DialContext
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if tcp, ok := conn.(*net.TCPConn); ok {
			return wholeWriter{tcp}, nil
		}
		return conn, err
	}
	return transport
}

// wholeWriter sends an upload to a plain HTTP upstream in one write, where net/http would copy it in pieces
// of 32 KiB.
type wholeWriter struct{ *net.TCPConn }

func (w wholeWriter) ReadFrom(r io.Reader) (int64, error) {
	if limited, ok := r.(*io.LimitedReader); ok {
		if body, ok := limited.R.(*upload); ok {
			return body.WriteTo(w.TCPConn)
		}
	}
	return w.TCPConn.ReadFrom(r)
}
