package transcript

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	bufferBytes = 64 << 10
	maxLine     = 64 << 20
	// patience is how many lines may pass before a file counts as something other than a transcript.
	patience = 1000

	sqliteMagic = "SQLite format 3\x00"
)

// format reads one client's rows. It must keep no part of a row, whose memory is used again.
type format interface {
	read(r *row)
	close()
}

// sink is where a format sends the requests of one file.
type sink struct {
	path         string
	evidenceOnly bool
	yield        func(Request)
}

// recognise returns the format that a row belongs to, or nil if the row does not tell.
func recognise(r *row, out sink) format {
	switch kind := r.text("type"); {
	case r.get("payload").IsObject() && kind != "":
		return newCodex(out)
	case r.get("projectHash").Present(), kind == "gemini", kind == "user" && r.get("content").Present():
		return newGemini(out)
	case kind == "session" && r.get("cwd").Present(), kind == "message" && r.inner.get("role").Present():
		return newPi(out)
	case kind != "" && (r.get("sessionId").Present() || r.inner.get("role").Present() || r.get("leafUuid").Present()),
		kind == "file-history-snapshot":
		return newClaude(out)
	default:
		return nil
	}
}

type fileResult struct {
	recognised bool
	problems   []Problem
}

func (f *fileResult) skip(path, cause string, line int) {
	for i := range f.problems {
		if f.problems[i].Cause == cause {
			f.problems[i].Lines++
			return
		}
	}
	f.problems = append(f.problems, Problem{Path: path, Cause: cause, Lines: 1, FirstLine: line})
}

// fileReader keeps its buffers from one file to the next.
type fileReader struct {
	options   Options
	raw, text *bufio.Reader
	long      []byte
	row       row
}

func newFileReader(options Options) *fileReader {
	if options.BytesRead == nil {
		options.BytesRead = new(atomic.Int64)
	}
	return &fileReader{options: options, raw: bufio.NewReaderSize(nil, bufferBytes), text: bufio.NewReaderSize(nil, bufferBytes)}
}

func (f *fileReader) read(ctx context.Context, file File, yield func(Request)) (result fileResult) {
	out := sink{file.Path, f.options.EvidenceOnly, yield}
	source := &meter{ctx: ctx, total: f.options.BytesRead}
	defer func() { f.options.BytesRead.Add(max(0, file.Size-source.read)) }()

	opened, err := os.Open(file.Path)
	if err == nil {
		defer opened.Close()
		source.from = opened
		result, err = f.readFrom(ctx, source, out)
	}
	if pathError, is := errors.AsType[*fs.PathError](err); is {
		err = pathError.Err
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		result.problems = append(result.problems, Problem{Path: file.Path, Cause: CauseCutOff})
	case err != nil:
		result.problems = append(result.problems, Problem{Path: file.Path, Cause: err.Error()})
	case !result.recognised && source.read > 0:
		result.problems = []Problem{{Path: file.Path, Cause: CauseUnknown}}
	}
	return result
}

func (f *fileReader) readFrom(ctx context.Context, source io.Reader, out sink) (fileResult, error) {
	f.raw.Reset(source)
	magic, err := f.raw.Peek(len(sqliteMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return fileResult{}, err
	}
	if string(magic) == sqliteMagic {
		return readOpencode(ctx, out)
	}
	content, err := decompress(f.raw, magic)
	if err != nil {
		return fileResult{}, err
	}
	defer content.Close()
	f.text.Reset(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	if magic, _ := f.text.Peek(len(sqliteMagic)); string(magic) == sqliteMagic {
		return fileResult{}, errors.New("a compressed database, which must be unpacked first")
	}
	return f.readLines(out)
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

func (f *fileReader) readLines(out sink) (result fileResult, err error) {
	var reader format
	for number := 1; err == nil && (reader != nil || number <= patience); number++ {
		var line []byte
		line, err = f.nextLine()
		if number == 1 && err == nil && string(bytes.TrimSpace(line)) == "{" {
			// Gemini CLI used to save a conversation as one indented document.
			line, err = f.restAfter(line)
		}
		switch {
		case len(line) > maxLine:
			result.skip(out.path, CauseTooLong, number)
		case len(bytes.TrimSpace(line)) == 0:
		case f.row.parse(line):
			if reader == nil {
				reader = recognise(&f.row, out)
			}
			if reader != nil {
				reader.read(&f.row)
			}
		case err != nil:
			result.skip(out.path, CauseCutOff, number)
		default:
			result.skip(out.path, CauseMalformed, number)
		}
	}
	if result.recognised = reader != nil; result.recognised {
		reader.close()
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return result, err
}

// nextLine returns a line that is good until the next call. Of one past maxLine it keeps little more than that.
func (f *fileReader) nextLine() ([]byte, error) {
	line, err := f.text.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, err
	}
	f.long = append(f.long[:0], line...)
	for errors.Is(err, bufio.ErrBufferFull) {
		if line, err = f.text.ReadSlice('\n'); len(f.long) > maxLine {
			continue
		}
		if len(f.long)+len(line) > cap(f.long) {
			// Growing fourfold leaves less garbage behind than append would.
			f.long = append(make([]byte, 0, min(4*cap(f.long), maxLine+bufferBytes)), f.long...)
		}
		f.long = append(f.long, line...)
	}
	return f.long, err
}

// restAfter returns a line together with the rest of the file, and then io.EOF.
func (f *fileReader) restAfter(line []byte) ([]byte, error) {
	whole, err := io.ReadAll(io.MultiReader(bytes.NewReader(bytes.Clone(line)), io.LimitReader(f.text, maxLine)))
	if err == nil {
		err = io.EOF
	}
	return whole, err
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
