package transcript

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	_ "modernc.org/sqlite" // The driver.
)

const (
	bufferBytes = 64 << 10
	maxLine     = 64 << 20
	// maxUnknownLines may pass before a file counts as something other than a transcript.
	maxUnknownLines = 1000

	sqliteMagic = "SQLite format 3\x00"
)

type fileResult struct {
	recognised bool
	problems   []Problem
}

type fileReader struct {
	formats []Format
	out     Sink
	fileResult
}

func readFile(ctx context.Context, file File, options Options, yield func(Request)) fileResult {
	f := &fileReader{formats: options.Formats}
	f.out = Sink{Path: file.Path, EvidenceOnly: options.EvidenceOnly, Yield: yield, Skip: f.skip}
	source := &meter{ctx: ctx, total: cmp.Or(options.BytesRead, new(atomic.Int64))}
	defer func() { source.total.Add(max(0, file.Size-source.read)) }()

	opened, err := os.Open(file.Path)
	if err == nil {
		defer opened.Close()
		source.from = opened
		err = f.read(ctx, bufio.NewReaderSize(source, bufferBytes))
	}
	if pathError, is := errors.AsType[*fs.PathError](err); is {
		err = pathError.Err
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		f.problems = append(f.problems, Problem{Path: file.Path, Cause: CauseCutOff})
	case err != nil:
		f.problems = append(f.problems, Problem{Path: file.Path, Cause: err.Error()})
	case !f.recognised && source.read > 0:
		f.problems = []Problem{{Path: file.Path, Cause: CauseUnknown}}
	}
	return f.fileResult
}

func (f *fileReader) skip(cause string, line int) {
	for i := range f.problems {
		if f.problems[i].Cause == cause {
			f.problems[i].Lines++
			return
		}
	}
	f.problems = append(f.problems, Problem{Path: f.out.Path, Cause: cause, Lines: 1, FirstLine: line})
}

func (f *fileReader) read(ctx context.Context, raw *bufio.Reader) error {
	magic, err := raw.Peek(len(sqliteMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if string(magic) == sqliteMagic {
		return f.readDatabase(ctx)
	}
	content, err := decompress(raw, magic)
	if err != nil {
		return err
	}
	defer content.Close()
	text := bufio.NewReaderSize(transform.NewReader(content, unicode.BOMOverride(transform.Nop)), bufferBytes)
	if magic, _ := text.Peek(len(sqliteMagic)); string(magic) == sqliteMagic {
		return errors.New("a compressed database, which must be unpacked first")
	}
	return f.readLines(text)
}

func (f *fileReader) readDatabase(ctx context.Context) error {
	path, err := filepath.Abs(f.out.Path)
	if err != nil {
		return err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro&_pragma=busy_timeout(2000)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return err
	}
	defer db.Close()
	for _, format := range f.formats {
		if format.ReadDatabase != nil && !f.recognised && err == nil {
			f.out.Client = format.Client
			f.recognised, err = format.ReadDatabase(ctx, db, f.out)
		}
	}
	return err
}

func decompress(from io.Reader, magic []byte) (io.ReadCloser, error) {
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		return gzip.NewReader(from)
	case bytes.HasPrefix(magic, []byte("\xfd7zXZ\x00")):
		content, err := xz.NewReader(from)
		return io.NopCloser(content), err
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")):
		content, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return content.IOReadCloser(), nil
	default:
		return io.NopCloser(from), nil
	}
}

func (f *fileReader) readLines(text *bufio.Reader) (err error) {
	var reader Reader
	var row Row
	var line []byte
	for number := 1; err == nil && (reader != nil || number <= maxUnknownLines); number++ {
		line, err = appendLine(line[:0], text)
		if number == 1 && err == nil && string(bytes.TrimSpace(line)) == "{" {
			// The file is one indented document.
			line, err = io.ReadAll(io.MultiReader(bytes.NewReader(line), io.LimitReader(text, maxLine)))
			err = cmp.Or(err, io.EOF)
		}
		switch {
		case len(line) > maxLine:
			f.skip(CauseTooLong, number)
		case len(bytes.TrimSpace(line)) == 0:
		case row.parse(line):
			if reader == nil {
				reader = f.readerFor(&row)
			}
			if reader != nil {
				reader.Read(&row)
			}
		case err != nil:
			f.skip(CauseCutOff, number)
		default:
			f.skip(CauseMalformed, number)
		}
	}
	if f.recognised = reader != nil; f.recognised {
		reader.Close()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// readerFor returns nil if the row does not tell whose it is.
func (f *fileReader) readerFor(row *Row) Reader {
	for _, format := range f.formats {
		if format.Recognises != nil && format.Recognises(row) {
			f.out.Client = format.Client
			return format.NewReader(f.out)
		}
	}
	return nil
}

// appendLine reads a whole line. Of one past maxLine it keeps little more than that.
func appendLine(line []byte, text *bufio.Reader) ([]byte, error) {
	for {
		part, err := text.ReadSlice('\n')
		if len(line) <= maxLine {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// meter counts the bytes read from a file, and stops when its context does.
type meter struct {
	ctx   context.Context
	from  io.Reader
	read  int64
	total *atomic.Int64
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.from.Read(p)
	m.read += int64(n)
	m.total.Add(int64(n))
	return n, err
}
