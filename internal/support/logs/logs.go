// Package logs makes the logs of our own faults.
package logs

import (
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"effort/internal/support/redact"
)

const maxLogBytes = 1 << 20

// File returns a log that appends to a file which only its owner can read. The file is created by the first
// entry. When it is full it replaces the one before it, so the two stay near 2 MiB.
func File(path string) *slog.Logger { return Text(logFile(path)) }

// Text returns a log that redacts its entries, since an error from elsewhere can quote a header or a URL.
func Text(w io.Writer) *slog.Logger { return slog.New(slog.NewTextHandler(w, redacting)) }

// JSON is Text with one JSON object to a line.
func JSON(w io.Writer) *slog.Logger { return slog.New(slog.NewJSONHandler(w, redacting)) }

var redacting = &slog.HandlerOptions{ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
	const longest = 4000
	if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
		return slog.String(attr.Key, redact.Excerpt(attr.Value.String(), longest))
	}
	return attr
}}

// logFile opens its file for each entry. Faults are rare, and several processes can then share and rotate it.
type logFile string

func (f logFile) Write(entry []byte) (int, error) {
	path := string(f)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return 0, err
	}
	if info, err := os.Stat(path); err == nil && info.Size() >= maxLogBytes {
		if err := os.Rename(path, path+".1"); err != nil {
			return 0, err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Write(entry)
}
