// Package settingsfile changes single values in a JSON or TOML file, and leaves every other byte as it was.
package settingsfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"effort/internal/support/atomicfile"
)

// Key leads through nested objects. In TOML it has one part.
type Key []string

func (k Key) String() string { return strings.Join(k, ".") }

// Document holds values as they are written, quotes and all.
type Document interface {
	// Get is empty for a key that is not there.
	Get(Key) string
	// Set adds any objects that the key needs. Remove undoes the adding of one key, byte for byte.
	Set(key Key, value string) error
	Remove(Key)
	Bytes() []byte
}

// File is a settings file in memory.
type File struct {
	Document
	Path string
	// Absent says that there is no such file yet, and Blank that it holds no more than white space.
	Absent, Blank bool

	encoding encoding.Encoding
}

var byteOrderMarks = map[string]encoding.Encoding{
	"\ufeff":   unicode.UTF8BOM,
	"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// Read takes a name that ends in .toml for TOML, and any other for JSON. The error does not repeat the path.
func Read(path string) (*File, error) {
	text, err := os.ReadFile(path)
	f := &File{Path: path, Absent: errors.Is(err, fs.ErrNotExist), encoding: encoding.Nop}
	if cause, is := errors.AsType[*fs.PathError](err); is && !f.Absent {
		return nil, fmt.Errorf("it cannot be read (%w)", cause.Err)
	}
	for mark, marked := range byteOrderMarks {
		if bytes.HasPrefix(text, []byte(mark)) {
			f.encoding = marked
		}
	}
	if text, err = f.encoding.NewDecoder().Bytes(text); err != nil {
		return nil, fmt.Errorf("it cannot be read (%w)", err)
	}
	f.Blank = len(bytes.TrimSpace(text)) == 0
	if filepath.Ext(path) == ".toml" {
		f.Document, err = parseTOML(text)
	} else {
		f.Document, err = parseJSON(text)
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Write saves the file whole or not at all, in the encoding that it had.
func (f *File) Write() error { return f.WriteText(f.Bytes()) }

// WriteText is Write for another text than the document's.
func (f *File) WriteText(text []byte) error {
	text, err := f.encoding.NewEncoder().Bytes(text)
	if err != nil {
		return err
	}
	return atomicfile.Write(f.Path, text)
}

func newlineOf(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
