package transcript_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"effort/internal/client/known"
	"effort/internal/client/transcript"
	"effort/internal/testkit/transcripttest"
)

var samples = []string{"claude", "codex", "pi", "gemini"}

func pack[W io.WriteCloser](t *testing.T, content []byte, open func(io.Writer) (W, error)) []byte {
	t.Helper()
	var packed bytes.Buffer
	w, err := open(&packed)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write(content); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return packed.Bytes()
}

func gzipped(t *testing.T, content []byte) []byte {
	return pack(t, content, func(w io.Writer) (*gzip.Writer, error) { return gzip.NewWriter(w), nil })
}

func TestUntidyFilesGiveTheCleanResult(t *testing.T) {
	for _, client := range samples {
		clean := transcripttest.Sample(t, client)
		requests, _ := transcripttest.Read(t, clean)
		lines := bytes.SplitAfter(clean, []byte("\n"))
		insert := func(line string) []byte { return slices.Concat(lines[0], []byte(line+"\n"), clean[len(lines[0]):]) }
		padding := `{"padding":"` + strings.Repeat("x", 3<<20) + `",`
		for name, c := range map[string]struct {
			files   [][]byte
			skipped string
		}{
			"CRLF and a mark": {files: [][]byte{append([]byte("\uFEFF"), bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n\r\n"))...)}},
			"no last newline": {files: [][]byte{bytes.TrimSpace(clean)}},
			"unknown rows":    {files: [][]byte{insert(`{"type":"novel","message":7}` + "\n[1]")}},
			"a huge line":     {files: [][]byte{slices.Concat([]byte(padding), clean[1:])}},
			"cut off":         {[][]byte{slices.Concat(clean, lines[1][:20])}, transcript.CauseCutOff},
			"a broken line":   {[][]byte{insert(`{"type":`)}, transcript.CauseMalformed},
			"xz":              {files: [][]byte{pack(t, clean, xz.NewWriter)}},
			"zstd":            {files: [][]byte{pack(t, clean, func(w io.Writer) (*zstd.Encoder, error) { return zstd.NewWriter(w) })}},
			"gzip":            {files: [][]byte{gzipped(t, clean)}},
			"copies":          {files: [][]byte{slices.Concat(lines[:5]...), clean, gzipped(t, clean)}},
		} {
			t.Run(client+"/"+name, func(t *testing.T) {
				got, summary := transcripttest.Read(t, c.files...)
				transcripttest.Expect(t, got, transcripttest.Describe(requests)...)
				var causes []string
				for _, problem := range summary.Problems {
					causes = append(causes, problem.Cause)
				}
				if strings.Join(causes, ",") != c.skipped || summary.SkippedLines != len(causes) {
					t.Errorf("the summary is %+v, want the cause %q", summary, c.skipped)
				}
			})
		}
	}
}

func TestWhatCannotBeUsedIsNamed(t *testing.T) {
	packed := gzipped(t, transcripttest.Sample(t, "pi"))
	for cause, content := range map[string][]byte{
		transcript.CauseUnknown: []byte("a,b\n1,2\n"),
		transcript.CauseCutOff:  packed[:len(packed)-4],
		transcript.CauseTooLong: slices.Concat(bytes.Repeat([]byte("x"), 65<<20), []byte("\n"), transcripttest.Sample(t, "pi")),
	} {
		requests, summary := transcripttest.Read(t, content)
		if len(summary.Problems) != 1 || summary.Problems[0].Cause != cause || (len(requests) == 2) == (cause == transcript.CauseUnknown) {
			t.Errorf("%d requests and %+v, want the cause %q", len(requests), summary, cause)
		}
	}
}

func TestReadStopsWithItsContext(t *testing.T) {
	files, _ := transcript.List(filepath.Join("..", "claude", "testdata"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := transcript.Read(ctx, slices.Repeat(files, 100), transcript.Options{Formats: known.Formats()}, func(transcript.Request) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestLocationsFollowTheEnvironment(t *testing.T) {
	env := map[string]string{"CLAUDE_CONFIG_DIR": "/c", "CODEX_HOME": "~/x", "PI_CODING_AGENT_DIR": "/p", "GEMINI_CLI_HOME": "/g", "XDG_DATA_HOME": "/d"}
	var got []string
	for _, format := range known.Formats() {
		for _, path := range format.Locations(transcript.Env{Home: "/h", Getenv: func(name string) string { return env[name] }}) {
			got = append(got, filepath.ToSlash(path))
		}
	}
	want := []string{"/c/projects", "/h/x/sessions", "/h/x/archived_sessions", "/g/.gemini/tmp", "/d/opencode/opencode.db", "/p/sessions"}
	if !slices.Equal(got, want) {
		t.Errorf("the locations are %q, want %q", got, want)
	}
}

// A file may start at any row, so whose it is must not hang on the order of the formats.
func TestNoRowIsRecognisedAsAnotherClients(t *testing.T) {
	for _, client := range samples {
		formats := known.Formats()
		for i, format := range formats {
			formats[i].Recognises = func(row *transcript.Row) bool {
				if format.Recognises != nil && format.Recognises(row) && format.Client != client {
					t.Errorf("%s takes this row of %s: %s", format.Client, client, row.Line)
				}
				return false
			}
		}
		files := []transcript.File{{Path: filepath.Join("..", client, "testdata", "transcript.jsonl")}}
		summary, err := transcript.Read(t.Context(), files, transcript.Options{Formats: formats}, nil)
		if err != nil || summary.Problems[0].Cause != transcript.CauseUnknown {
			t.Errorf("the sample of %s gave %+v and %v", client, summary, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, client := range samples {
		f.Add(transcripttest.Sample(f, client))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		once, _ := transcripttest.Read(t, content)
		for _, r := range once {
			if u := r.Outcome.Usage; min(u.Input, u.CacheRead, u.CacheWrite-u.CacheWriteLong, u.Output-u.Reasoning) < 0 || r.Duration < 0 {
				t.Errorf("impossible figures in %+v", r)
			}
		}
		twice, _ := transcripttest.Read(t, content, content)
		transcripttest.Expect(t, twice, transcripttest.Describe(once)...)
	})
}
