package proxy

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"effort/internal/wire"
)

// A coding is a Content-Encoding that the proxy can read and write.
type coding struct {
	reader func(io.Reader) (io.ReadCloser, error)
	// writers holds idle compressors, which are costly to make.
	writers *sync.Pool
}

type compressor interface {
	io.WriteCloser
	Reset(io.Writer)
}

// The writers' constructors fail only for a bad option.
var codings = map[string]coding{
	"gzip": {
		func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
		&sync.Pool{New: func() any { w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed); return w }},
	},
	"deflate": {
		zlib.NewReader,
		&sync.Pool{New: func() any { w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed); return w }},
	},
	"zstd": {
		func(r io.Reader) (io.ReadCloser, error) {
			// With one thread it reads no further ahead than it has to.
			decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxBody))
			if err != nil {
				return nil, err
			}
			return decoder.IOReadCloser(), nil
		},
		&sync.Pool{New: func() any {
			w, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
			return w
		}},
	},
}

// codingName is empty for a plain body.
func codingName(header http.Header) string {
	name := strings.ToLower(strings.TrimSpace(strings.Join(header.Values("Content-Encoding"), ",")))
	if name == "identity" {
		return ""
	}
	return name
}

func decode(name string, body []byte, memory *reservation) ([]byte, error) {
	if name == "" {
		return body, nil
	}
	c, known := codings[name]
	if !known {
		return nil, wire.ErrNotUnderstood
	}
	reader, err := c.reader(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	const usualRatio = 4
	decoded, err := readBounded(reader, len(body)*usualRatio, memory)
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return nil, errTooLarge
	}
	return decoded, err
}

// encode compresses an edited body as the client did, so that the header stays true and the upload small.
func encode(name string, pieces [][]byte) [][]byte {
	if name == "" {
		return pieces
	}
	writers := codings[name].writers
	w := writers.Get().(compressor)
	defer writers.Put(w)
	var encoded bytes.Buffer
	w.Reset(&encoded)
	// Writes to a buffer cannot fail.
	for _, piece := range pieces {
		_, _ = w.Write(piece)
	}
	_ = w.Close()
	return [][]byte{encoded.Bytes()}
}

// acceptReadable takes out of Accept-Encoding what the proxy cannot read, since it has to see each reply.
func acceptReadable(header http.Header) {
	offered := strings.Split(strings.Join(header.Values("Accept-Encoding"), ","), ",")
	readable := slices.DeleteFunc(slices.Clone(offered), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToLower(entry), ";")
		name = strings.TrimSpace(name)
		_, known := codings[name]
		return !known && name != "identity" && name != ""
	})
	if len(readable) == len(offered) {
		return
	}
	if len(readable) == 0 {
		readable = []string{"identity"}
	}
	header.Set("Accept-Encoding", strings.TrimSpace(strings.Join(readable, ",")))
}
