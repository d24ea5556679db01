package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"time"
)

const (
	upstreamRole = "upstream"
	// replyHeader names the reply, so that the client knows its id without reading the stream.
	replyHeader = "X-Reply"
	// sizeHeader tells the client how much of its body arrived.
	sizeHeader = "X-Received"
)

func serve(role string) error {
	handler := http.HandlerFunc(answer)
	if role != upstreamRole {
		target, err := url.Parse(role)
		if err != nil {
			return err
		}
		handler = bareProxy(target)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	return (&http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}).Serve(listener)
}

// answer drains a request and streams a short reply, each event in a write of its own.
func answer(w http.ResponseWriter, r *http.Request) {
	size, _ := io.Copy(io.Discard, r.Body)
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set(sizeHeader, fmt.Sprint(size))
	for _, event := range events(r.Header.Get(replyHeader), size/4) {
		fmt.Fprintf(w, "data: %s\n\n", event)
		_ = http.NewResponseController(w).Flush()
	}
}

// bareProxy is the least that a proxy which looks at bodies can do: one allocation, one read, and on.
func bareProxy(target *url.URL) http.HandlerFunc {
	relay := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport: &http.Transport{DisableCompression: true},
	}
	return func(w http.ResponseWriter, r *http.Request) {
		body := make([]byte, max(0, r.ContentLength))
		if _, err := io.ReadFull(r.Body, body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		relay.ServeHTTP(w, r)
	}
}
