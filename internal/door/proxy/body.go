package proxy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"time"

	"effort/internal/wire"
)

const (
	maxBody      = 64 << 20
	defaultStall = 15 * time.Second
	// uploadTime bounds a body that keeps trickling in.
	uploadTime = 5 * time.Minute
)

var (
	errTooLarge = errors.New("the body is too large")
	tooLarge    = &refusal{http.StatusRequestEntityTooLarge,
		fmt.Sprintf("effort takes a body of at most %d MiB once decoded: compact the conversation or attach less", maxBody>>20)}
)

// readBody returns the body as the client sent it.
func (x *exchange) readBody() ([]byte, *refusal) {
	if x.in.ContentLength > maxBody {
		return nil, tooLarge
	}
	if x.in.ContentLength >= 0 && codingName(x.in.Header) == "" {
		x.reservation.most = x.in.ContentLength
	}
	control := http.NewResponseController(x.w)
	var giveUp time.Time
	body, err := readBounded(readerFunc(func(p []byte) (int, error) {
		if giveUp.IsZero() {
			giveUp = time.Now().Add(uploadTime)
		}
		_ = control.SetReadDeadline(time.Now().Add(min(x.proxy.options.Stall, time.Until(giveUp))))
		return x.in.Body.Read(p)
	}), int(x.in.ContentLength), x.reservation)
	switch {
	case errors.Is(err, errTooLarge):
		return nil, tooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, &refusal{http.StatusRequestTimeout, "effort stopped waiting for the rest of the body: send the request again"}
	case err != nil:
		return nil, &refusal{http.StatusBadRequest, "the request's body broke off: send the request again"}
	}
	_ = control.SetReadDeadline(time.Time{})
	return body, nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// readBounded reads to the end, with no copy if the expected size is right. It gathers anything more in
// pieces, so that a body past the limit is refused before it has taken twice the limit in memory.
func readBounded(r io.Reader, expected int, memory *reservation) ([]byte, error) {
	const leastPiece = 32 << 10
	var pieces [][]byte
	total := 0
	for size := max(expected+1, bytes.MinRead); ; size = max(total/2, leastPiece) {
		if err := memory.grow(total + size); err != nil {
			return nil, err
		}
		piece := make([]byte, min(size, maxBody+1-total))
		var filled int
		var err error
		for filled < len(piece) && err == nil {
			var n int
			n, err = r.Read(piece[filled:])
			filled += n
		}
		pieces, total = append(pieces, piece[:filled]), total+filled
		switch {
		case total > maxBody:
			return nil, errTooLarge
		case errors.Is(err, io.EOF) && len(pieces) == 1:
			return pieces[0], nil
		case errors.Is(err, io.EOF):
			return slices.Concat(pieces...), nil
		case err != nil:
			return nil, err
		}
	}
}

// payload is a body ready to send, and the draft that it was made from.
type payload struct {
	pieces [][]byte
	draft  wire.Draft
}

// attach returns a copy of a request that carries the payload.
func (p payload) attach(r *http.Request) *http.Request {
	r = r.Clone(r.Context())
	for name, values := range p.draft.Header {
		r.Header[name] = values
	}
	r.ContentLength, r.TransferEncoding = 0, nil
	for _, piece := range p.pieces {
		r.ContentLength += int64(len(piece))
	}
	r.GetBody = func() (io.ReadCloser, error) {
		if r.ContentLength == 0 {
			return http.NoBody, nil
		}
		return io.NopCloser(new(net.Buffers(slices.Clone(p.pieces)))), nil
	}
	r.Body, _ = r.GetBody()
	return r
}
